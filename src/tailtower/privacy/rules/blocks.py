"""Runs of lines that are secret as a whole."""

from tailtower.privacy import dumps, files, printers
from tailtower.privacy.rule import Rule

BLOCKS = (
    Rule(
        "environment dump",
        dumps.CUE,
        dumps.dump_values,
        hides=(
            "SHELL=«/bin/bash»\nREGION=«north»\nLANG=«C.UTF-8»",
            r'{"out": "SHELL=«/bin/bash»\nREGION=«north»\nLANG=«C»\n"}',
            "$ env | grep REG\nREGION=«north»\n$ ls",
            "$ kubectl exec web -- env\nREGION=«north»",
            "HOME=«/h»\nLANG=«C»\nA=«1»\nB=«2»\nC=«3»\nNOTE=«two\nlines»\nD=«4»\nE=«5»",
            'declare -x REGION=«"north"»',
            "Name       Value\r\n----       -----\r\nOS         «Windows_NT»\r\nREGION     «north»\r\n",
            "environ({'PATH': '«/bin»', 'LANG': '«C»', 'TERM': '«xterm»', 'REGION': '«north»'})",
        ),
        keeps=("PATH=$HOME/bin:$PATH\nLANG=C\nCC=gcc", "$ env\n$ env CI=1 make\nJOBS=4", "set -e\nJOBS=4"),
    ),
    Rule(
        "contents of a secret file",
        files.FILE_CUE,
        files.quoted_contents,
        hides=(
            "$ cat .env\n«REGION=north»\n«# ask Kim»\n$ ls",
            "--- a/.env\n+++ b/.env\n@@ -1 +1 @@\n-«A=one»\n+«A=two»\ndiff --git a/x b/x",
            "cat > api/.env.local <<'EOF'\n«REGION=north»\nEOF\nls",
            "echo «'REGION=north'» >> .env",
            "./api/.env:3:«REGION=north»",
            "==> tls/site.pem <==\n«anything»\n==> notes <==",
            '{"file_path": ".env", "content": "«REGION=north»"}',
        ),
        keeps=("$ cat .env.example\nPORT=3000", "cp .env.example .env\nPORT=3000", "cat: .env: No such file"),
    ),
    Rule(
        "a secret printed at a prompt",
        printers.CUE,
        printers.printed_secrets,
        ("$ echo $DB_PASSWORD\n«<w9>»\n$ ls", "% kubectl get secret db -o jsonpath={.data.pw}\n«<b12>»"),
        ("$ echo $API_TOKEN\n$ ls", "$ echo $API_TOKEN | wc -c\n41", "$ gh auth token\nno oauth token found"),
    ),
    Rule(
        "Kubernetes Secret",
        "kind: Secret",
        files.manifest_values,
        ("kind: Secret\ndata:\n  url: «<b24>»\ntype: Opaque",),
        ("kind: ConfigMap\ndata:\n  mode: fast\n---\nkind: Secret",),
    ),
)
