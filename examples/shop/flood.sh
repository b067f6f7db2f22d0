#!/usr/bin/env bash
# Starts the service without Sluice and then with it, and floods each with slow downloads.
set -euo pipefail
jar="$(dirname "$0")/target/shop.jar"
[[ -f $jar ]] || { echo "Build $jar first: see README.md beside this script." >&2; exit 1; }
work=$(mktemp -d)
mkfifo "$work/unread"

stop() {
  local running
  running=$(jobs -p)
  # shellcheck disable=SC2086 # One word for each process.
  [[ -z $running ]] || kill $running 2>/dev/null || true
  wait
}
trap 'stop; rm -r "$work"' EXIT

# Waits up to a minute for a command to succeed.
await() {
  local deadline=$((SECONDS + 60))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "Gave up waiting for: $*" >&2; tail "$work/log" >&2; exit 1; }
    sleep 0.1
  done
}

get() { curl --silent --noproxy '*' --header "Tenant: $1" "$base$2" "${@:3}"; }
time_of() { get "$1" "$2" --output /dev/null --write-out '%{http_code} in %{time_total} s'; }
gauge() { get - "/actuator/metrics/$1" | sed -E 's/.*"value":([0-9]+).*/\1/'; }
refused() { cat "$work"/head.* 2>/dev/null | grep -c '^HTTP/1.1 429' || true; }
arrived() { (($(cat "$work"/head.* 2>/dev/null | grep -c '^HTTP') + $(gauge sluice.waiting) == 30)); }

flood() {
  rm -f "$work"/head.*
  : >"$work/log"
  java -XX:TieredStopAtLevel=1 -jar "$jar" --server.port=0 --server.shutdown=immediate "${@:2}" >"$work/log" 2>&1 &
  await grep -q 'Started Shop' "$work/log"
  base="http://127.0.0.1:$(sed -nE 's/.*started on port ([0-9]+).*/\1/p' "$work/log")"
  time_of tiny /orders/1 >/dev/null
  time_of tiny /export >/dev/null

  # Clients that stall: each blocks on its output, and reads no more.
  for i in {1..30}; do
    curl --silent --noproxy '*' --header "Tenant: acme" "$base/export" --dump-header "$work/head.$i" --output "$work/unread" &
  done
  await arrived
  printf '%-16s %-22s %-22s %-13s %s\n' "$1" "$(time_of tiny /orders/1)" "$(time_of tiny /export)" \
    "$(gauge hikaricp.connections.active) of 10" "$(refused)"
  stop
}

echo "While acme has 30 stalled exports:"
printf '%-16s %-22s %-22s %-13s %s\n' '' "tiny's lookup" "tiny's export" connections "acme's 429s"
flood 'without Sluice' '--spring.datasource.url=jdbc:h2:mem:shop;LAZY_QUERY_EXECUTION=1'
flood 'with Sluice'
