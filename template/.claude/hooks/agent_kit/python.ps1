# What python.sh does, for Windows PowerShell 5.1 and PowerShell 7: runs $args with Python 3.9 or
# later. The hook command loads this as text, since the default policy lets no script file run.
#
# Python inherits stdin. Reading it here, or piping it on, would change its encoding.
$ErrorActionPreference = 'Continue' # or 5.1 takes any line on stderr for a failure
$cache = [IO.FileInfo]"$($PWD.ProviderPath)/.claude/hooks/agent_kit/__pycache__/interpreter"
$seen, $python = try { [IO.File]::ReadAllLines($cache.FullName) } catch { }
if ($seen -cne $env:PATH -or -not [IO.File]::Exists($python)) {
    # The path is sent as ASCII, because PowerShell decodes output in the console's code page.
    $probe = 'import sys, urllib.parse as p; assert sys.version_info >= (3, 9); print(p.quote(sys.executable))'
    $python = $null
    $share = @($env:XDG_DATA_HOME, $env:LOCALAPPDATA, "$HOME/.local/share" | Where-Object { $_ })[0]
    $ofBootstrap = 'Scripts/python.exe', 'bin/python' | ForEach-Object { "$share/agent-starter/venv/$_" }
    $onPath = @(Get-Command python3, python, py -CommandType Application -ErrorAction Ignore)
    foreach ($found in $onPath + $ofBootstrap) {
        try { $said = $null | & $found -I -S -X utf8 -c $probe 2>$null } catch { continue }
        $said = [Uri]::UnescapeDataString("$said")
        if ($LASTEXITCODE -eq 0 -and [IO.File]::Exists($said)) { $python = $said; break }
    }
    if (-not $python) {
        if ($args[1] -eq 'hook') {
            '{"systemMessage": "agent-starter: the guard is off, because Python 3.9 or later was not found. Install it, or put it on PATH."}'
        }
        exit 0
    }
    try {
        $cache.Directory.Create()
        [IO.File]::WriteAllText($cache.FullName, "$env:PATH`n$python`n")
    } catch { } # in a read-only checkout it is found again each time
}
$global:LASTEXITCODE = 1 # stands if Python cannot start
& $python -I -S -X utf8 @args
exit $LASTEXITCODE
