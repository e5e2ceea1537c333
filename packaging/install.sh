#!/bin/sh
# Adds this bundle, where it lies, to your applications menu and as ~/.local/bin/qera. --remove undoes that.
set -eu

bundle=$(dirname "$(readlink -f "$0")")
entry="${XDG_DATA_HOME:-$HOME/.local/share}/applications/qera.desktop"
link="$HOME/.local/bin/qera"

# A link to any bundle, or to one that is gone. Another installation's `qera` is left alone.
link_is_a_bundles() {
  [ -L "$link" ] && { [ ! -e "$link" ] || [ -f "$(dirname "$(readlink "$link")")/_internal/qera.desktop" ]; }
}

case "$*" in
"")
  # A desktop entry escapes a command's quoted word, and then every backslash in a value.
  program=$(printf '%s\n' "$bundle/qera" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
  icon=$(printf '%s\n' "$bundle/_internal/qera.png" | sed 's/\\/\\\\/g')
  mkdir -p "$(dirname "$entry")" "$(dirname "$link")"
  {
    grep -v -e ^Exec= -e ^Icon= "$bundle/_internal/qera.desktop"
    printf 'Exec="%s" open %%F\nIcon=%s\n' "$program" "$icon"
  } >"$entry"
  echo "QERA Desktop is in your applications menu. If you move this folder, run this again."
  if link_is_a_bundles || [ ! -e "$link" ]; then
    ln -sf "$bundle/qera" "$link"
    printf 'The command is %s.\n' "$link"
  else
    printf '%s belongs to another installation, and stays. The command is %s.\n' "$link" "$bundle/qera"
  fi
  ;;
--remove)
  rm -f "$entry"
  if link_is_a_bundles; then rm "$link"; fi
  echo "QERA Desktop is out of your applications menu, and you can delete this folder. Your library is untouched."
  ;;
*)
  echo "Usage: install.sh [--remove]" >&2
  exit 2
  ;;
esac
