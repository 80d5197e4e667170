#!/usr/bin/env bash
# Unpacks Debian 12's Prometheus and Alertmanager into the folder $1, without installing them, and links their programs in $1/bin.
set -euo pipefail
mkdir -p "$1"/{bin,lists/partial,cache}
cd "$1"
apt=(apt-get -qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD/cache" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" download 'prometheus=2.42.*' 'prometheus-alertmanager=0.25.*'
for package in *.deb; do
	dpkg-deb --extract "$package" root
done
rm -r lists cache ./*.deb
ln -sf "$PWD/root/usr/bin/prometheus" "$PWD/root/usr/bin/promtool" bin/

# Debian's build reads its default templates from /usr/share, so each run gets its own view of that folder.
wrap() {
	cat >"bin/$1" <<-EOF
		#!/bin/sh
		exec unshare --map-root-user --mount sh -c 'mount --bind "\$0" /usr/share && exec "\$@"' '$PWD/root/usr/share' '$PWD/root/usr/bin/$2' "\$@"
	EOF
	chmod +x "bin/$1"
}
wrap amtool amtool
wrap alertmanager prometheus-alertmanager
