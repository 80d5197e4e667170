package mail

import (
	"net"
	"testing"
)

func TestTheGreetingIsAFullNameOrAnAddress(t *testing.T) {
	for _, c := range []struct{ host, address, want string }{
		{"vm.example.com.", "192.0.2.7", "vm.example.com"},
		{"vm", "192.0.2.7", "[192.0.2.7]"},
		{"localhost.localdomain", "192.0.2.7", "[192.0.2.7]"},
		{"", "2001:db8::7", "[IPv6:2001:db8::7]"},
	} {
		if got := fullName(c.host, &net.TCPAddr{IP: net.ParseIP(c.address)}); got != c.want {
			t.Errorf("%q at %s says %q, want %q", c.host, c.address, got, c.want)
		}
	}
}
