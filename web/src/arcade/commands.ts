/** What falls in the typing game. All are harmless, and in lower case. */
export const COMMANDS = `
ls; cd; pwd; cat; man; top; df; du; wc; id; ps; awk; sed; vim; tar; jq; bc; git; npm
date; echo; grep; find; head; tail; less; make; sort; tree; uniq; diff; file; jobs; node; seq 9; nl
which; uname; ls -l; cd ..; df -h; wc -l; whoami; uptime; ps aux; ls -la; du -sh; history; free -h; go vet
git log; tail -f; man man; echo hi; make -n; sort -u; node -v; npm test; git diff; uname -a; pip list; hostname
tmux ls; cal 2038; type cd; which go; date -u; git status; git branch; cargo test; make check; pytest -q; docker ps
tree -d src; ruff check; head -n 20; jq . a.json; echo hello; cat go.mod; seq 1 100; less app.log; npm run lint
grep -r todo; cargo clippy; go test ./...; tsc --watch; wc -l main.c; diff old new; which python; stat index.js
git show; tail -f app.log; find . -type f; cat readme.md; ls | wc -l; sort names.txt; history | tail; npm outdated
git log --oneline; git diff --stat; ps aux | grep vim; du -sh * | sort; python --version; find . -name tests
grep -rn fixme src; sort words | uniq -c; tar -tf backup.tar; echo it works here; sed -n 1,9p notes.txt
git blame parser.py; cargo build --release; tail -n 50 server.log; docker compose logs; pytest -x tests/unit
make --dry-run install; kubectl get pods; head -n 1 results.csv; jq .name package.json; ls src | sort | less
`
  .trim()
  .split(/; |\n/);
