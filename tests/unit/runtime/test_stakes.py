"""What cannot be undone is asked about, and its look-alikes pass. Nothing here is ever run."""

import json
import os

import pytest

from agent_kit.project import Project
from agent_kit.rules import commands, deletions, texts
from agent_kit.rules.rule import Rule
from agent_kit.shell import reader
from support import ROOT

FILES = {
    "shop/.git/HEAD": "ref: refs/heads/main\n",
    "shop/.git/objects/a": "",
    "shop/.git/index.lock": "",
    "shop/wipe.sql": "-- start again\nDROP SCHEMA public CASCADE;\n",
    "shop/report.sql": "-- never DROP TABLE here\nSELECT 'truncate x' FROM notes;\n",
    "shop/package.json": json.dumps(
        {
            "scripts": {
                "again": "npm run down && vite",
                "down": "docker compose down -v",
                "clean": "rm -rf dist",
                "pages": "git push -f origin gh-pages",
            }
        }
    ),
    "shop/Makefile": (
        "DC := docker compose\nbuild:\n\tcc a.c\nclean: stop\n\trm -f a.out\n"
        "stop:\n\t@$(DC) down -v\nhelp:\n\t@echo 'make stop: docker compose down -v'\n"
    ),
    "shop/dev.sh": 'case "$1" in\n  up) docker compose up;;\n  new) dropdb shop;;\nesac\n',
    "home/.bashrc": "a",
    "home/Documents/thesis.tex": "a",
    "home/.cache/pip/a": "a",
    "home/.m2/repository/a": "a",
    "home/other/node_modules/a": "a",
}
STOPPED = {
    "wipe-database": r"""
        psql -h db -U app shop -c 'drop database shop'
        psql --command='DELETE FROM users;'
        psql -c 'begin; delete from users where 1=1; commit'
        psql -c "UPDATE users SET name = 'a where b'"
        psql -c 'ALTER TABLE users DROP COLUMN email'
        psql -f wipe.sql
        psql shop < wipe.sql
        cat wipe.sql | docker exec -i db psql -U app
        echo 'TRUNCATE TABLE a;' | mysql shop
        mysql -uroot -e"DROP DATABASE shop"
        sqlite3 dev.db '.read wipe.sql'
        sqlite3 dev.db <<< 'delete from notes'
        redis-cli -n 2 FLUSHDB
        redis-cli -h cache -p 6380 --tls flushall async
        redis-cli --cluster call cache:7000 flushall
        echo flushall | redis-cli
        mongosh --eval 'db.users.deleteMany({})'
        mongosh --eval 'db.getCollection("users").drop()'
        docker compose -f a.yml exec -T -u postgres db dropdb shop
        docker compose run --rm web python manage.py flush
        kubectl exec -it db-0 -- psql -c 'truncate a'
        ssh -p 22 prod 'cd app && bundle exec rake db:drop'
        heroku run rails db:reset -a shop
        fly ssh console -C 'bin/rails db:drop'
        su postgres -c 'dropdb shop'
        sudo -u postgres dropdb shop
        pnpm --filter api exec prisma migrate reset
        yarn prisma db push --force-reset
        bunx prisma@latest migrate reset
        dotenv -e .env -- prisma migrate reset
        php artisan migrate:fresh --seed
        ./vendor/bin/sail artisan db:wipe
        uv run python manage.py migrate shop zero
        python manage.py shell -c 'User.objects.all().delete()'
        python3 -c 'from app import db; db.drop_all()'
        python3 -c 'connect().execute("DROP TABLE a")'
        rails runner 'User.delete_all'
        dotnet ef database drop -f
        ./gradlew flywayClean
        npx wrangler d1 execute shop --command 'DROP TABLE a'
        curl -X DELETE localhost:9200/products
        npm run db:reset
        make reset-db
        python scripts/drop_tables.py
        bash dev.sh new
    """,
    "wipe-volume": """
        docker-compose -p shop down --volumes
        podman volume rm shop
        docker volume ls -q | xargs docker volume rm
        npm run again
        make clean
    """,
    "wipe-cluster": """
        kubectl --context prod delete -n shop pvc data-0
        kubectl delete -f k8s/
        helm -n shop uninstall shop
        kind delete cluster
    """,
    "wipe-cloud": """
        terraform -chdir=infra apply -destroy
        cd missing && tofu init && tofu destroy
        aws-vault exec prod -- tofu destroy
        some-wrapper --quiet terraform destroy
        docker run --rm -v .:/w hashicorp/terraform:1.9 destroy
        npx cdk destroy --all
        aws --profile prod dynamodb delete-table --table-name a
        gcloud sql instances delete shop
        gsutil -m rm -r gs://shop
        fly apps destroy shop
    """,
    "wipe-repository": """
        git filter-branch --tree-filter 'rm a' HEAD
        gh api -X DELETE repos/acme/shop
    """,
    "delete-history": "rm -rf .git",
    "delete-release": "cargo yank --version 1.0.0",
    "delete-elsewhere": """
        rm ~/Documents/thesis.tex
        echo x > ~/.bashrc
        dd if=/dev/zero of=~/.bashrc
        python3 -c 'import os; os.remove(os.path.expanduser("~/.bashrc"))'
        python3 -c 'shutil.rmtree(Path.home() / "Documents")'
        rsync -a --delete dist/ deploy@prod:/var/www/
        cp Makefile ~/Documents/thesis.tex
        find ~/Documents -user me -delete
        rm -rf ~/Documents/$(pick)
        doppler run -- rm -rf ~/Documents
        ssh prod rm -rf /srv/uploads
    """,
    "force-push": """
        mise exec node@20 -- git push -f
        direnv exec . git push -f
        doppler run --command 'git push -f'
        op run --env-file=a -- git push -f
        nix develop -c git push -f
        nix-shell -p git --run 'git push -f'
        docker compose exec app git push -f
        ./with-keys git push -f
    """,
    "no-verify": """
        export HUSKY=0; git commit -m x
        env LEFTHOOK=0 git commit -m x
        npx cross-env HUSKY=0 git commit -m x
        SKIP=ruff git commit -m x
        git config --local core.hooksPath ''
    """,
}
PASSED = """
    psql -h db -c 'delete from a where id = 1'
    psql -c "select * from log where text = 'x; drop table a'"
    psql -c 'begin; truncate a; rollback'
    psql -c 'explain delete from a'
    psql -c 'create temp table t (a int); drop table t'
    psql -c 'drop index a; alter table a drop constraint b'
    psql -c 'insert into a values (1) on conflict (id) do update set b = 2'
    psql -f report.sql
    mysql -e 'select truncate(1.5, 0); flush privileges'
    sqlite3 :memory: 'create table a (b); drop table a'
    pg_dump --clean shop
    redis-cli get flushed
    redis-cli get flushall
    redis-cli -n 2 set note "drop table users"
    mongosh --eval 'db.users.deleteMany({expired: true})'
    python3 -c 'print("db.drop_all()")'
    python3 -c 'frame.drop(columns=["a"])'
    python manage.py migrate
    python manage.py flush --help
    RAILS_ENV=test bin/rails db:reset
    alembic downgrade -1
    dropdb --help
    man dropdb
    which dropdb psql
    brew install terraform
    echo git push --force
    rtk grep terraform destroy
    mise exec -- echo git push --force
    tldr git push --force
    gh issue create --title 'terraform destroy' --body 'gh repo delete'
    docker compose down --remove-orphans
    docker run --rm -v data:/data alpine ls
    docker system prune -f
    docker exec app rm -rf ~/Documents
    docker exec app sh -c 'cd / && echo > ~/.bashrc'
    ssh prod rm -rf /tmp/build
    kubectl delete pod -n ns web-0
    kubectl auth can-i delete namespace
    helm uninstall shop --dry-run
    pulumi destroy --preview-only
    terraform destroy -h
    aws ec2 terminate-instances --dry-run --instance-ids i-1
    aws s3 rm help
    aws sqs delete-message --receipt-handle a
    gcloud sql instances list
    gcloud help projects delete
    bin/rails -T db:drop
    psql -c "delete from a $(condition)"
    rsync -an --delete dist/ prod:/var/www/
    gh api -X DELETE repos/acme/shop/labels/old
    git remote prune origin
    git config core.hooksPath
    npm run clean
    npm run pages
    npm run test:db:reset
    make
    make help
    make -n clean
    ./dev.sh up
    cat dev.sh
    rm .git/index.lock
    rm -rf ~/.cache/pip ~/.m2/repository ~/other/node_modules
    rm -f ~/missing
    echo x >> ~/.bashrc
    echo x > ~/new
    cp Makefile ~/Documents
"""


def load(pack):
    path = ROOT / f"src/agent_kit/builtin/packs/{pack}.json"
    rules = [Rule(fields) for fields in json.loads(path.read_bytes())["rules"]]
    return [rule for rule in rules if rule.action != "off"]


def lines(text):
    return [line.strip() for line in text.strip().split("\n")]


@pytest.fixture
def broken_rules(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setattr(commands, "_judge_add_or_commit", lambda *_: [])  # it would start git
    root = os.path.realpath(tmp_path / "shop")

    def judge(command):
        shell = reader.read(command, root)
        project = Project(root, root)
        rules = load("commands")
        hits = commands.judge(rules, shell, project) + deletions.judge(rules, shell, project)
        return {hit.rule.id for hit in hits}

    return judge


@pytest.mark.parametrize(
    ("rule", "command"), [(rule, line) for rule, text in STOPPED.items() for line in lines(text)]
)
def test_what_cannot_be_undone_is_stopped(broken_rules, rule, command):
    assert rule in broken_rules(command)


@pytest.mark.parametrize("command", lines(PASSED))
def test_a_look_alike_passes(broken_rules, command):
    assert broken_rules(command) == set()


def test_a_new_line_is_told_from_an_older_one_that_reads_the_same():
    skip = "@pytest.mark.skipif(\n    OLD,\n)\ndef test_{}():\n    pass\n"
    text = texts.Text("test_a.py", skip.format("old"), skip.format("new") + skip.format("old"))
    assert min(text.new_lines()) == 0 and 5 not in text.new_lines()
