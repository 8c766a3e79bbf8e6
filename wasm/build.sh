#!/usr/bin/env bash
# Builds the JavaScript package into wasm/pkg and the playground into wasm/dist.
# With --serve, it then serves the playground. Needs Rust and Node.js.
set -euo pipefail
cd "$(dirname "$0")"

readonly target=wasm32-unknown-unknown

if [[ $* != "" && $* != --serve ]]; then
  echo "usage: $0 [--serve]" >&2
  exit 2
fi

[[ -d $(rustc --print target-libdir --target "$target") ]] || rustup target add "$target"

# The tool must have the version of the library. Its own speed does not matter.
bindgen_version=$(cargo pkgid --locked wasm-bindgen | sed 's/.*@//')
bindgen_root="${XDG_CACHE_HOME:-$HOME/.cache}/flowlock/wasm-bindgen-$bindgen_version"
[[ -x $bindgen_root/bin/wasm-bindgen ]] ||
  cargo install wasm-bindgen-cli --version "$bindgen_version" --debug --bin wasm-bindgen --root "$bindgen_root"

target_folder=$(cargo metadata --no-deps --format-version 1 |
  node --print 'JSON.parse(fs.readFileSync(0)).target_directory')
RUSTC_WORKSPACE_WRAPPER=$PWD/rustc.sh cargo build --locked --package flowlock-wasm --profile wasm --target "$target"
"$bindgen_root/bin/wasm-bindgen" --target web --out-dir pkg --out-name flowlock \
  "$target_folder/$target/wasm/flowlock_wasm.wasm"
cp src/json.d.ts pkg/

[[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
# Like functions then lie side by side, where gzip can see that they are alike.
npx wasm-opt pkg/flowlock_bg.wasm --reorder-functions-by-name --strip-debug --output pkg/flowlock_bg.wasm
npx vite build
[[ $* != --serve ]] || exec npx vite preview
