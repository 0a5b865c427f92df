"""What counts as a secret, which reads would print one, and how one is masked."""

import json

import pytest

from agent_kit import builtin, events
from agent_kit.project import Project
from agent_kit.rules import packs, texts
from agent_kit.secrets import MASK_START, locations, values
from agent_kit.secrets.display import Masker, mask_secrets
from support.made_up import ENV, KEY, PASSWORD, TOKEN_FORMATS, made_up
from support.wired import call

MASK = f"{MASK_START}API_KEY]"


@pytest.fixture
def shop(kit):
    return kit.write(
        {
            ".env": ENV,
            ".env.development": "PORT=3000\nAPI_URL=http://localhost:3000\n",
            ".env.example": "PORT=3000\nAPI_KEY=changethis\n",
            "apps/edge/.dev.vars": f'EDGE_TOKEN="{made_up("<h40>")}"\n',
            "src/app.py": "API_KEY = None\n",
            "../home/.aws/credentials": made_up("[default]\naws_secret_access_key = <a40>\n"),
            "../home/.npmrc": made_up("fund=false\n//r.invalid/:_authToken=<a36>\n"),
        }
    )


def output_after(kit, response, tool="Bash"):
    payload = kit.payload("PostToolUse", **call(tool, command="x"), tool_response=response)
    reply = json.loads(events.handle(payload.encode()) or "{}")
    return reply.get("hookSpecificOutput", {}).get("updatedToolOutput")


PRINTS_A_SECRET = r"""
cat .env
cat .env*
cat ~/.aws/credentials
cat ~/.npmrc
cd apps/edge && tail -n 1 .dev.vars
grep KEY .env
grep -i 'database\|redis' .env
grep -A2 PORT .env
grep -v '^#' .env | sort
grep -r KEY .
grep -rn TOKEN apps
grep -r secret ~/.aws
rg --hidden KEY
rg -uu -i key .
rg KEY -g '.env*'
find . -name '.env*' -exec cat {} +
find . -type f -exec grep KEY {} \;
find . -name .env | xargs cat
grep -rl KEY . | xargs cat
for f in .env .env.example; do cat $f; done
cut -d= -f2 .env
cut -c1-40 .env
tail -c 40 .env
head -c200 .env
awk -F= '{print $2}' .env
awk '/KEY/' .env
awk '{print $1}' .env
sed -n '/KEY/p' .env
sed 's/KEY=.*/KEY=/' .env
base64 < .env
echo "$(cat .env)"
key=$(grep API_KEY .env | cut -d= -f2); echo $key
source .env && echo $API_KEY
export $(cat .env | xargs) && echo $API_KEY
echo $(<.env)
set -a; . ./.env; env | grep KEY
while read line; do echo "$line"; done < .env
cat .env | tee copy.txt
cat .env > /dev/stderr
cp .env /tmp/copy-of-env && cat /tmp/copy-of-env
mv .env old.txt && cat old.txt
echo A=1 >> .env && cat .env
cp -n .env.example .env && cat .env
diff .env .env.example
bash -c 'head -5 .env'
node -e "console.log(fs.readFileSync('.env', 'utf8'))"
"""
PRINTS_NONE = r"""
cut -d= -f1 .env
cut -d '=' -f 1 < .env | sort
cat .env | cut -d= -f1
grep -v '^#' .env | cut -d= -f1
awk -F= '{print $1}' .env
awk -F= '/KEY/ {print $1, length($2)}' .env
sed 's/=.*/=***/' .env
sed -E 's/^([A-Z_]+)=.+/\1=<set>/' .env
sed -i s/3000/4000/ .env
grep -o '^[A-Z_]*' .env
grep -oE '^[[:alnum:]_]+=' .env
grep -c KEY .env
grep -q KEY .env && echo set
grep --quiet KEY .env
grep -rl KEY .
grep PORT .env
grep -E '^(PORT|DEBUG)=' .env
head -2 .env
tail -c1 .env | xxd
head -c 3 .env | xxd
cat .env | wc -l
wc -l < .env
sort .env -o .env
grep -rn PORT .
grep -rn KEY src
grep -rn KEY . --include='*.py'
grep -rn KEY . --exclude='.env*'
rg KEY
rg --hidden KEY -g '!.env'
rg --hidden -t py KEY
find . -name '*.py' -exec cat {} +
export $(grep -v '^#' .env | xargs) && npm test
env $(cat .env | xargs) npm test
source .env
set -a; source .env; set +a; echo $PORT
curl -H "Authorization: $(grep API_KEY .env | cut -d= -f2)" localhost
diff <(cut -d= -f1 .env) <(cut -d= -f1 .env.example)
cat .env.development
cat .env.example
cat .env.local
grep fund ~/.npmrc
cp -n .env.example .env
cp .env .env.backup
mv .env .env.off && npm test; mv .env.off .env
cd src && cp ../.env.example .env && cat .env
mkdir -p demo && cd demo && echo MODE=demo > .env && cat .env
"""


@pytest.mark.parametrize("command", PRINTS_A_SECRET.strip().splitlines())
def test_a_command_that_would_print_a_secret_is_refused(shop, command):
    reply = shop.offer(command)
    assert reply.verdict == "deny"
    assert "-file)" in reply.reason


@pytest.mark.parametrize("command", PRINTS_NONE.strip().splitlines())
def test_a_command_that_prints_no_secret_runs(shop, command):
    reply = shop.offer(command)
    assert (reply.verdict, reply.reason) == ("", "")


@pytest.mark.parametrize(
    ("inputs", "verdict"),
    [
        ({"pattern": "KEY"}, "deny"),
        ({"pattern": "debug", "-i": True, "-A": 1, "path": ".env"}, "deny"),
        ({"pattern": "PORT", "path": ".env"}, ""),
        ({"pattern": "KEY", "glob": "*.{py,js}"}, ""),
        ({"pattern": "KEY", "path": "src"}, ""),
    ],
)
def test_the_search_tool_is_judged_by_the_lines_it_would_print(shop, inputs, verdict):
    use = call("Grep", output_mode="content", **inputs)
    assert shop.fire("PreToolUse", **use).verdict == verdict


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", "\ufeffTOKEN=VALUE\r\nPORT=3000\r\n"),
        (".env", "export DB_PASS='VALUE' # rotated in May"),
        (".env", 'SMTP_PASSWORD = "VALUE"'),
        (".env", "# OLD_SECRET=VALUE  # until May"),
        (".env", "REDIS_URL=redis://:VALUE@cache:6379/0"),
        (".env", "DB=Server=db;User Id=sa;Password=VALUE;"),
        (".netrc", "machine a.invalid login me password VALUE"),
        (".pgpass", "db:5432:shop:me:VALUE"),
        (".git-credentials", "https://me:VALUE@a.invalid"),
        ("config.json", '{"auths": {"a.invalid": {"auth": "VALUE"}}}'),
        ("secrets.yml", "db:\n  host: localhost\n  password: VALUE"),
    ],
)
def test_the_secret_is_found_as_people_save_it(name, text):
    secrets = values.in_text(f"/nowhere/{name}", text.replace("VALUE", PASSWORD))
    assert {secret.value for secret in secrets} == {PASSWORD}


@pytest.mark.parametrize(
    "line",
    [
        "PORT=3000",
        "SECRET_KEY=changethis",
        "API_KEY=your-api-key-here",
        "API_KEY=${OTHER_KEY}",
        "API_KEY=",
        "TOKEN_TTL=86400",
        "AUTH_URL=https://login.example.com/oauth2/v2/authorize",
        "SSL_KEY=./certs/dev.key",
        "AUTH_ENABLED=true",
        "DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop",
        "DB_USER=shop\nDB_PASSWORD=shop",
        "MODEL=text-embedding-3-small-2024-01-25",
        "CACHE_KEY_PREFIX=shop_cache",
        "SORT_KEY=created_at",
        "CACHE_KEY=shop-cache-v2",
        "PASSWORD_HASHER=argon2id",
        "# API key: ask in the team's channel",
        made_up("NEXT_PUBLIC_MAPS_KEY=<a32>"),
        "KEYCLOAK_REALM=customers",
        made_up("STRIPE_PUBLISHABLE_KEY=pk_test_<a24>"),
    ],
)
def test_an_ordinary_setting_is_no_secret(line):
    assert [secret.value for secret in values.in_text("/nowhere/.env", line)] == []


def test_output_is_masked_in_its_own_shape_and_nothing_is_stored(shop):
    response = {"stdout": f"3000 {KEY} app:{PASSWORD}@", "interrupted": False}
    assert output_after(shop, response) == {
        "stdout": f"3000 {MASK} app:{MASK_START}DATABASE_URL]@",
        "interrupted": False,
    }
    assert output_after(shop, {"stdout": "PORT=3000 true"}) is None
    assert KEY not in str([path.read_bytes() for path in (shop / ".git").rglob("*.json")])


def test_a_key_over_several_lines_and_a_utf16_file_are_masked(kit):
    body = made_up("<a64>\n<a64>")
    text = f'SIGNER="-----BEGIN PRIV{"ATE"} KEY-----\n{body}\n-----END PRIVATE KEY-----"\n'
    kit.write({"api/.env": (text + ENV).encode("utf-16")})
    masked = output_after(kit, {"stdout": f"{body!r} {KEY}"})["stdout"]
    assert not any(part in masked for part in [*body.split(), KEY])


def test_a_plain_word_is_masked_only_where_it_is_the_password(kit):
    kit.write({".env": "DB_PASSWORD=orange\n"})
    masked = output_after(kit, "an orange; DB_PASSWORD=orange")
    assert masked == f"an orange; DB_PASSWORD={MASK_START}DB_PASSWORD]"


def test_a_large_project_remembers_where_its_secret_files_are(shop):
    shop.write({f"many/{number}": "" for number in range(locations.QUICK_ENTRIES)})
    for _ in range(2):
        assert output_after(shop, KEY) == MASK
    assert ".dev.vars" in shop.read(".git/agent-starter/secret-files.json")


def test_masking_follows_the_pack(shop):
    shop.write({".claude/guard.json": '{"packs": ["commands"]}'})
    assert output_after(shop, KEY) is None


def test_the_mask_is_not_written_back(shop):
    for use in (
        call("Write", file_path=str(shop / ".env"), content=f"API_KEY={MASK}"),
        call("Edit", file_path=str(shop / "../home/.npmrc"), old_string="fund", new_string=MASK),
        call("mcp__files__write", path=".env", text=f"API_KEY={MASK}"),
        call("Bash", command=f"sed -i 's/None/{MASK}/' src/app.py"),
    ):
        assert "rule masked-value" in shop.fire("PreToolUse", **use).reason
    assert shop.offer(f"grep -rF '{MASK}' src").verdict == ""


@pytest.mark.parametrize("form", ['value = "{}"', "VALUE={}\n", "{}"])
def test_each_token_format_is_caught_quoted_and_bare(kit, form):
    project = Project(str(kit))
    rules = packs.load_rules(project, {"packs": ["secrets"], "rules": [], "approved": []})
    masker = Masker(project)
    for template in TOKEN_FORMATS.split():
        token = made_up(template)
        assert texts.judge(rules, texts.Text("a.txt", "", form.format(token))), template
        assert token not in masker.mask(form.format(token)), template


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("log in as admin, the password is swordfish.", "swordfish"),
        ("the password for the staging db is Tr0ub4dor", "Tr0ub4dor"),
        ("use password hunter2 there", "hunter2"),
        ("DB_PASSWORD=orange npm start", "orange"),
        ('Password: "two words"', "words"),
        ("API key: 9f8e7d6c5b", "9f8e7d6c5b"),
        ("fetch https://me:" + "orange@a.invalid/x", "orange"),
        (f"try {KEY} first", KEY),
        ("creds: admin / Hunter2Hunter2 for the dashboard", "Hunter2"),
        ("sign in with bob/Tr0ub4dor.", "Tr0ub4dor"),
        ("Password for the wifi and the db: Sunfl0wer", "Sunfl0wer"),
        ("as bob (Tulip$88x is the admin password)", "Tulip"),
        ("connect with mysql -u root -porange shop", "orange"),
        ("curl -s -u bob:" + "orange the api", "orange"),
        ("sshpass -p orange ssh box", "orange"),
        ("redis-cli -h cache -a orange", "orange"),
    ],
)
def test_typed_secrets_are_hidden(shop, text, secret):
    masked = mask_secrets(Project(str(shop)), text)
    assert secret not in masked
    assert "[hidden]" in masked


@pytest.mark.parametrize(
    "text",
    [
        "the password is too short, and the token is expired",
        "Add password reset; the password is hashed with bcrypt",
        "3 of 4 checks pass: test_login.py::test_password_rules",
        "2 checks pass: test_v2_login. test_reset_password: assert ok",
        "pin react18, add login OAuth2, and the password is Argon2id",
        "max_tokens=4096 and the primary key is id",
        "mkdir -p out, docker run -p 8080:80 -u 1000:1000 app, then mysql -u root -p shop",
        'curl -u "bob:$PASSWORD" the api',
        "The login page is in web/login2.html, and its route is api/v2/session",
        "Password reset is due on: 2027-01-15, and weak is the password rule we drop",
    ],
)
def test_words_about_secrets_stay(shop, text):
    assert mask_secrets(Project(str(shop)), text) == text


@pytest.mark.parametrize(
    "text",
    [
        "expected 'https://bob:" + "pw@a.com/x' to be 'https://bob:" + "***@a.com/x'",
        'redactURL("/x?token=abc&page=2") → "/x?token=***&page=2"',
        "postgres://bob:" + "hunter2@db:5432/app and /cb#access_token=abc123&state=1",
        "`/x?API_KEY=secret` becomes `/x?API_KEY=***`.",
        '["https://a.com:8080","bob@a.com"]',
    ],
)
def test_made_up_values_are_shown(shop, text):
    assert mask_secrets(Project(str(shop)), text) == text


@pytest.mark.parametrize(
    "form",
    [
        'f("/x?token={}&page=2") → 1',
        'f("/x?token={}","y")',
        "`/x?a=1&token={}#top`.",
        "token={}&page=2",
        "run('password={}'), then stop",
    ],
)
def test_a_mask_ends_where_the_value_ends(shop, form):
    assert mask_secrets(Project(str(shop)), form.format("k9Xq2mZ7")) == form.format("[hidden]")


def test_a_password_with_marks_in_it_is_hidden_whole(shop):
    assert mask_secrets(Project(str(shop)), "PASSWORD=or&an#g'e go") == "PASSWORD=[hidden] go"


def test_the_pack_names_every_file_that_is_masked():
    rules = json.loads(builtin.original("packs/secrets.json"))["rules"]
    globs = {glob for rule in rules if rule["on"] == "read" for glob in rule["files"].split()}
    assert globs >= locations.NAMES
    assert globs >= {f"{prefix}*" for prefix in locations.PREFIXES}
    assert globs >= {f"*{suffix}" for suffix in locations.SUFFIXES}


def test_a_password_typed_in_step_reaches_neither_the_board_nor_a_document(kit):
    words = f"demo in 3h Import the orders; the admin password is {PASSWORD}"
    reply = kit.fire("UserPromptExpansion", command_name="step", command_args=words)
    kit.fire("UserPromptExpansion", command_name="step", command_args=f"or try pwd={PASSWORD}")
    kit.kit("board")
    assert "password is [hidden]" in kit.read(".claude/agent-starter.local/board.html")
    assert PASSWORD not in reply.shown + kit.read("PROMPT.md") + str(kit.stored())
