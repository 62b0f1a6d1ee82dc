#!/bin/sh
# Looks up what MD Bot ships in the databases of known vulnerabilities, and fails on a finding.
# A database that cannot be reached is named, and its check skipped.
set -u
cd "$(dirname "$0")/.." || exit
status=0

database=${GOVULNDB:-https://vuln.go.dev}
if why=$(curl --silent --show-error --fail --location --max-time 15 --output /dev/null "$database/index/db.json.gz" 2>&1); then
  go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 -db "$database" ./cmd/mdbot || status=1
else
  echo "SKIPPED govulncheck: $database cannot be reached ($why)"
fi

for folder in app services/publisher/internal/render/web; do
  report=$(npm --prefix "$folder" audit --omit=dev --fetch-retries=0 --fetch-timeout=15000 2>&1)
  case $?:$report in
  0:*) echo "npm audit of $folder: $report" ;;
  *'audit endpoint returned an error'*) echo "SKIPPED npm audit of $folder: the registry's database cannot be reached ($(echo "$report" | head -n 1))" ;;
  *) printf 'npm audit of %s:\n%s\n' "$folder" "$report" && status=1 ;;
  esac
done
exit $status
