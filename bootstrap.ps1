# Get the agent-starter CLI, then run `agent-starter init` with this script's arguments.
# For Windows PowerShell 5.1, and PowerShell 7 on any system.
#
#   ./bootstrap.ps1 [DIR] [OPTIONS]
#   irm ADDRESS/bootstrap.ps1 | iex
#   & ([scriptblock]::Create((irm ADDRESS/bootstrap.ps1))) [DIR] [OPTIONS]
#
# AGENT_STARTER_SOURCE        a folder, wheel or git URL to install from
# AGENT_STARTER_UV_INSTALLER  a mirror of uv's installer, for a machine with no uv or Python

# A cut-off `try` does not parse, so it runs nothing. The inner block is a scope of its own,
# which keeps variables, functions and preferences out of the shell that ran `iex`.
try {
    & {
        # Written by scripts/release.py.
        $stamped = ''

        Set-StrictMode -Off
        $ErrorActionPreference = 'Stop'
        $ProgressPreference = 'SilentlyContinue'
        $PSNativeCommandUseErrorActionPreference = $false
        $PSNativeCommandArgumentPassing = 'Legacy' # as in 5.1; see Quote

        $windows = [Environment]::OSVersion.Platform -eq 'Win32NT'
        $share, $scripts, $exe = "$HOME/.local/share", 'bin', ''
        if ($windows) { $share, $scripts, $exe = $env:LOCALAPPDATA, 'Scripts', '.exe' }
        if ($env:XDG_DATA_HOME) { $share = $env:XDG_DATA_HOME }
        $bin = if ($env:XDG_BIN_HOME) { $env:XDG_BIN_HOME } else { Join-Path $HOME '.local/bin' }
        $data = Join-Path $share 'agent-starter'
        $python = Join-Path $data "venv/$scripts/python$exe"
        $cli = Join-Path $data "venv/$scripts/agent-starter$exe"
        $link = Join-Path $bin "agent-starter$exe"

        # Every message passes through here, because git repeats the credentials in a URL.
        function Say($text) {
            [Console]::Error.WriteLine(($text -replace '://[^/\s]*@', '://' -replace '(://[^?\s]*)\?\S*', '$1'))
        }
        function Fail($status, $text) { Say "error: $text"; $global:LASTEXITCODE = $status; throw 'reported' }
        function Find($name) {
            (Get-Command $name -CommandType Application -ErrorAction Ignore | Select-Object -First 1).Path
        }
        # 5.1 drops empty arguments, and mangles quotes and a final backslash.
        function Quote($words) {
            foreach ($word in $words) {
                '"' + ($word -join ',' -replace '(\\*)"', '$1$1""' -replace '(\\+)$', '$1$1') + '"'
            }
        }
        function Run($program, $words) {
            $ErrorActionPreference = 'Continue' # or 5.1 takes any line on stderr for a failure
            try { $lines = $null | & $program @(Quote $words) 2>&1 } catch { return @{ Text = "$_" } }
            @{ Ok = $LASTEXITCODE -eq 0; Text = $lines -join "`n" }
        }
        function Step($problem, $program, $words) {
            $result = Run $program $words
            if (-not $result.Ok) { Say $result.Text; Fail 1 $problem }
        }
        # The environment belongs to the whole process, so it has to be put back by hand.
        function Use-Environment($values, $action) {
            $saved = @{}
            foreach ($key in $values.Keys) { $saved[$key] = [Environment]::GetEnvironmentVariable($key) }
            try {
                foreach ($key in $values.Keys) { Set-Item "env:$key" $values[$key] }
                & $action
            } finally {
                foreach ($key in $saved.Keys) { Set-Item "env:$key" $saved[$key] }
            }
        }

        # The result is always a URL or an absolute path. pip and uv would look anything else up
        # by name, and that name on PyPI is a stranger's package.
        function Get-Source {
            $from = $env:AGENT_STARTER_SOURCE
            # Under `iex` a block has no file, whichever script or folder it was called from.
            if (-not $from -and {}.File) {
                $clone = [IO.Path]::GetDirectoryName({}.File)
                if (Test-Path -LiteralPath "$clone/src/agent_starter") { $from = $clone }
            }
            if (-not $from) { $from = $stamped }
            $remedy = 'Set AGENT_STARTER_SOURCE to a folder, wheel or git URL, or run this script from a clone.'
            if (-not $from) { Fail 2 "this copy of the script has no address to install from. $remedy" }
            $from = $from -replace '^(git@[^:]+):/?', 'ssh://$1/'
            if ($from -match '^(git\+\w+|https?|file|ssh|git)://') {
                if ($from -notmatch '^git\+|\.(whl|tar\.gz|zip)($|[?#])') { $from = "git+$from" }
                return $from -replace ' ', '%20'
            }
            if (-not (Test-Path -LiteralPath $from)) { Fail 2 "'$from' is not a folder, wheel or git URL. $remedy" }
            Convert-Path -LiteralPath $from
        }

        # Try, rather than trust a name: it may be too old, a stub, or Debian's without ensurepip.
        function New-Venv {
            foreach ($name in @('python3', 'python', 'py') + (15..10 | ForEach-Object { "python3.$_" })) {
                $found = Find $name
                if (-not $found) { continue }
                # Until the developer tools are installed, Apple's python3 opens a dialog.
                if ($IsMacOS -and $found -eq '/usr/bin/python3' -and -not (Run xcode-select '-p').Ok) { continue }
                $probe = Run $found '-I', '-c', ('import ensurepip, os, sys; ' +
                    'sys.version_info >= (3, 10) or sys.exit(1); print(os.path.realpath(sys.executable))')
                if (-not $probe.Ok) { continue }
                # The real path, so that our venv outlives a project's venv that happens to be active.
                if (-not $windows) { $found = $probe.Text }
                if ((Run $found '-I', '-m', 'venv', '--clear', 'venv').Ok) { return $true }
            }
        }

        function Get-Uv {
            $installer = if ($windows) { 'install.ps1' } else { 'install.sh' }
            $url = $env:AGENT_STARTER_UV_INSTALLER
            if (-not $url) { $url = "https://astral.sh/uv/$installer" }
            $remedy = 'Install uv or Python 3.10+, then run this again.'
            Say "Found neither uv nor a usable Python 3.10+; fetching uv from $url"
            try { Invoke-WebRequest $url -UseBasicParsing -OutFile $installer }
            catch { Say $_.Exception.Message; Fail 1 "could not download uv. $remedy" }
            $shell, $options = 'sh', @()
            if ($windows) { $shell, $options = 'powershell', @('-NoProfile', '-ExecutionPolicy', 'Bypass', '-File') }
            # "Unmanaged" leaves PATH and shell profiles alone. UV_INSTALL_DIR would outrank it.
            $folder = Join-Path $data 'uv'
            Use-Environment @{ UV_INSTALL_DIR = $folder; UV_UNMANAGED_INSTALL = $folder; UV_NO_MODIFY_PATH = '1' } {
                Step "could not install uv. $remedy" $shell ($options + $installer)
            }
            Remove-Item $installer
            Join-Path $folder "uv$exe"
        }

        function Install-Cli {
            $uv = (Find uv), "$data/uv/uv$exe" | Where-Object { $_ -and (Run $_ '--version').Ok } | Select-Object -First 1
            # A working venv is kept, so a failed download leaves the earlier CLI in place.
            if (-not ($uv -or (Run $python '-I', '-m', 'pip', '--version').Ok -or (New-Venv))) { $uv = Get-Uv }

            Say "Installing agent-starter from $from"
            $problem = 'could not install agent-starter. Check the address, your access to it and the network.'
            # Reinstall, because newer code may carry the same version number.
            if ($uv) {
                if (-not (Run $python '-I', '-c', 'pass').Ok) {
                    if (Test-Path venv) { Remove-Item venv -Recurse -Force }
                    Step 'uv could not get Python 3.10+.' $uv 'venv', '--no-project', '--python', '>=3.10', 'venv'
                }
                Step $problem $uv 'pip', 'install', '--quiet', '--python', $python,
                    '--reinstall-package', 'agent-starter', $from
            } else {
                Step $problem $python '-I', '-m', 'pip', 'install', '--quiet', '--no-input', '--no-user',
                    '--disable-pip-version-check', '--force-reinstall', $from
            }
            if (-not (Test-Path -LiteralPath $cli)) { Fail 1 "$from does not provide agent-starter." }
        }

        # Links need a privilege on Windows, so there we copy the launcher, which names our Python.
        function Test-Ours($path) {
            $item = Get-Item -LiteralPath $path -Force -ErrorAction Ignore
            if (-not $windows) { return $item.Target -eq $cli }
            $item -is [IO.FileInfo] -and [IO.File]::ReadAllText($path) -like '*agent-starter\venv\Scripts\python*'
        }
        function Publish-Cli {
            if ((Test-Ours $link) -or -not (Get-Item -LiteralPath $link -Force -ErrorAction Ignore)) {
                try {
                    $null = [IO.Directory]::CreateDirectory($bin)
                    if ($windows) { [IO.File]::Copy($cli, $link, $true) } else { $null = Run ln '-s', $cli, $link }
                } catch { } # reported just below
            }
            $first = Find agent-starter
            if (-not (Test-Ours $link)) {
                Say "Left $link alone: it is another program, or cannot be written. Ours is $cli"
            } elseif (-not $first) {
                Say "$bin is not on your PATH. To run agent-starter by name, paste this and open a new terminal:"
                $quoted = "$bin".Replace("'", "''")
                if ($windows) {
                    Say "  [Environment]::SetEnvironmentVariable('Path', '$quoted;' + [Environment]::GetEnvironmentVariable('Path', 'User'), 'User')"
                } else {
                    Say "  echo 'export PATH=`"${bin}:`$PATH`"' >> ~/.profile"
                }
            } elseif (-not (Test-Ours $first)) {
                Say "Your PATH finds another agent-starter, $first. Ours is $link"
            }
        }

        $from = Get-Source
        $arguments = @(Quote $args)
        Use-Environment @{ PYTHONHOME = $null; PYTHONPATH = $null } {
            # Work in our own folder, out of reach of the project's uv.toml, .python-version and venv.
            Push-Location -LiteralPath ([IO.Directory]::CreateDirectory($data).FullName)
            try {
                Use-Environment @{
                    VIRTUAL_ENV = $null; UV_PYTHON = $null; UV_PROJECT = $null; UV_WORKING_DIR = $null
                    UV_CONSTRAINT = $null; UV_OVERRIDE = $null
                    PIP_CONSTRAINT = $null; PIP_PREFIX = $null; PIP_TARGET = $null
                    # git and ssh ask on the terminal even with no stdin.
                    GIT_TERMINAL_PROMPT = '0'; GCM_INTERACTIVE = 'never'
                    SSH_ASKPASS = 'false'; SSH_ASKPASS_REQUIRE = 'force'
                } { Install-Cli }
            } finally { Pop-Location }
            Publish-Cli
            $ErrorActionPreference = 'Continue'
            $global:LASTEXITCODE = 1 # stands if the CLI cannot start
            $null | & $cli init @arguments
        }
    } @args
    # Under `iex`, `exit` would close the user's shell. There the status is in $LASTEXITCODE.
    if ({}.File) { exit $LASTEXITCODE }
} catch {
    if ("$_" -ne 'reported') { [Console]::Error.WriteLine("error: $_"); $global:LASTEXITCODE = 1 }
    if ({}.File) { exit $LASTEXITCODE }
}
