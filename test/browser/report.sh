#!/usr/bin/env bash
# Opens a report in headless Chromium, where report.js uses it as a reader would.
# Usage: test/browser/report.sh GFXOBJ. CHROMIUM names the browser if it is not `chromium` on PATH.
set -euo pipefail
gfxobj=$(realpath "$1") here=$(cd "$(dirname "$0")" && pwd) work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$gfxobj" mc -mcpu=gfx900 -filetype=obj -I "$here/../analysis/Inputs" "$here/../analysis/report.s" -o "$work/k.o"
cd "$here/../analysis"
{ "$gfxobj" report "$work/k.o" -o -; echo '<script>'; cat "$here/report.js"; echo '</script>'; } > "$work/page.html"

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --user-data-dir="$work/profile" --window-size=1400,900)
# Chromium's sandbox refuses to run as root.
if [ "$(id -u)" = 0 ]; then flags+=(--no-sandbox); fi
timeout 120 "${CHROMIUM:-chromium}" "${flags[@]}" --virtual-time-budget=10000 --dump-dom "file://$work/page.html" \
  > "$work/dom" 2> "$work/log" || { cat "$work/log"; exit 1; }

verdict=$(sed -n 's|.*<title>\(.*\)</title>$|\1|p' "$work/dom" | head -1)
echo "report in the browser: $verdict"
[ "$verdict" = passed ]
