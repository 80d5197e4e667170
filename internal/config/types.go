package config

import (
	"errors"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// Path is a file or directory. A relative one starts at the config file, and is loaded as an absolute one.
type Path string

// Link is an http or https URL. It is unset while URL is nil.
type Link struct{ *url.URL }

// UnmarshalText implements encoding.TextUnmarshaler. Its errors do not quote the URL, which may hold a secret.
func (l *Link) UnmarshalText(text []byte) error {
	parsed, err := url.Parse(string(text))
	switch {
	case err != nil || parsed.Hostname() == "" || (parsed.Scheme != "https" && parsed.Scheme != "http"):
		return errors.New("must be a URL that starts with https://")
	case parsed.User != nil:
		return errors.New("must not hold a user or password")
	}
	l.URL = parsed
	return nil
}

// Endpoint is a Link to which credentials may be sent.
type Endpoint struct{ Link }

// UnmarshalText implements encoding.TextUnmarshaler.
func (e *Endpoint) UnmarshalText(text []byte) error {
	var link Link
	if err := link.UnmarshalText(text); err != nil {
		return err
	}
	if link.Scheme == "http" && !IsLoopback(link.Hostname()) {
		return errors.New("must use https; plain http is accepted for loopback only")
	}
	e.Link = link
	return nil
}

// IsLoopback reports whether a host name or address, without a port, is this machine's own.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// HostPort is an address such as mail.example.com:587 or :9976.
type HostPort string

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *HostPort) UnmarshalText(text []byte) error {
	_, port, err := net.SplitHostPort(string(text))
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return errors.New("must be written as HOST:PORT, without a scheme")
	}
	*h = HostPort(text)
	return nil
}

// Split returns the host, which may be empty, and the port.
func (h HostPort) Split() (host string, port int) {
	host, digits, _ := net.SplitHostPort(string(h)) // UnmarshalText has checked both
	port, _ = strconv.Atoi(digits)
	return host, port
}
