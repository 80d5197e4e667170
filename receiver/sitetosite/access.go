package sitetosite

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/snowgauge/snowgauge/receiver"
)

// caller is what is known of a sender.
type caller struct {
	address netip.Addr
	// local is whether it is a program on this machine, and no proxy.
	local bool
	// tls is nil on a plain connection, and before the handshake.
	tls *tls.ConnectionState
}

// admitRequest also turns browsers away, which any site can steer from inside an allowed network.
func (s *Server) admitRequest(r *http.Request) error {
	if r.Header.Get("Origin") != "" || r.Header.Get("Sec-Fetch-Site") != "" {
		return refuse(denied, "a browser may not send over Site-to-Site")
	}
	return s.admit(caller{receiver.AddressOf(r.RemoteAddr), receiver.IsLocal(r), r.TLS})
}

// admit returns nil if the caller may send, or else what the operator has to set.
func (s *Server) admit(c caller) error {
	settings := s.config()
	networks := settings.AllowedNetworks
	if s.ClientCAs == nil && len(networks) == 0 {
		if c.local {
			return nil
		}
		return refuse(denied, "%s may not send, since only programs on snowgauge's own machine are admitted, and no proxy. "+
			"To admit NiFi, set nifi.client_ca_file or nifi.allowed_networks in snowgauge's config", c.address)
	}
	if slices.ContainsFunc(networks, func(n Network) bool { return n.prefix.Contains(c.address) }) {
		return nil
	}
	var reasons []string
	if len(networks) > 0 {
		reasons = append(reasons, "that address is not in nifi.allowed_networks")
	}
	if s.ClientCAs != nil {
		err := s.checkCertificate(c.tls, settings.AllowedSubjects)
		if err == nil {
			return nil
		}
		reasons = append(reasons, err.Error())
	}
	return refuse(denied, "%s may not send: %s", c.address, strings.Join(reasons, ", and "))
}

// checkCertificate does what the listener leaves undone: it has only asked for one.
func (s *Server) checkCertificate(state *tls.ConnectionState, allowed []Subject) error {
	if state == nil || len(state.PeerCertificates) == 0 {
		return errors.New("it showed no client certificate; the reporting task needs an SSL Context Service whose keystore holds one from nifi.client_ca_file")
	}
	leaf := state.PeerCertificates[0]
	options := x509.VerifyOptions{Roots: s.ClientCAs, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	for _, intermediate := range state.PeerCertificates[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	if _, err := leaf.Verify(options); err != nil {
		return fmt.Errorf("its certificate (%.300s) does not pass nifi.client_ca_file: %.300s", subjectOf(leaf), err.Error())
	}
	if len(allowed) > 0 && !slices.ContainsFunc(allowed, func(a Subject) bool { return a.matches(leaf) }) {
		return fmt.Errorf("its certificate (%.300s) is not in nifi.allowed_subjects", subjectOf(leaf))
	}
	return nil
}

// Subject names a certificate: by its whole subject, or by its common name alone.
// Letter case and the order of the parts do not matter, since tools print them differently.
type Subject struct {
	commonName string
	parts      []string // sorted, each "type=value" in lower case
}

var (
	// subjectPart matches the first part of a subject. A comma in a value is in quotes or after a backslash.
	subjectPart = regexp.MustCompile(`^\s*([\w.]+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|((?:\\.|[^,+"\\])*))\s*(?:[,+]|$)`)
	escaped     = regexp.MustCompile(`\\(.)`)
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Subject) UnmarshalText(text []byte) error {
	rest := strings.TrimPrefix(strings.ToLower(string(text)), "subject=") // as openssl prints it
	if !strings.Contains(rest, "=") {
		s.commonName = rest
		return nil
	}
	for rest != "" {
		match := subjectPart.FindStringSubmatch(rest)
		if match == nil {
			return fmt.Errorf(`%.200q is no subject; write it like "CN=nifi-1, OU=NIFI", or give the common name alone`, text)
		}
		s.parts = append(s.parts, match[1]+"="+strings.TrimSpace(escaped.ReplaceAllString(match[2]+match[3], "$1")))
		rest = rest[len(match[0]):]
	}
	if !slices.ContainsFunc(s.parts, func(part string) bool { return strings.HasPrefix(part, "cn=") }) {
		return fmt.Errorf("%.200q has no CN; inside [ ], put quotes around a subject that holds commas", text)
	}
	slices.Sort(s.parts)
	return nil
}

func (s Subject) matches(certificate *x509.Certificate) bool {
	if s.parts == nil {
		return s.commonName != "" && s.commonName == strings.ToLower(certificate.Subject.CommonName)
	}
	var other Subject
	return other.UnmarshalText([]byte(subjectOf(certificate))) == nil && slices.Equal(s.parts, other.parts)
}

// subjectOf spells a subject as NiFi does, and as allowed_subjects takes it.
func subjectOf(certificate *x509.Certificate) string {
	names := map[string]string{
		"2.5.4.3": "CN", "2.5.4.5": "SERIALNUMBER", "2.5.4.6": "C", "2.5.4.7": "L", "2.5.4.8": "ST", "2.5.4.9": "STREET",
		"2.5.4.10": "O", "2.5.4.11": "OU", "2.5.4.17": "POSTALCODE", "1.2.840.113549.1.9.1": "EMAILADDRESS",
		"0.9.2342.19200300.100.1.1": "UID", "0.9.2342.19200300.100.1.25": "DC",
	}
	escape := strings.NewReplacer(`\`, `\\`, `,`, `\,`, `+`, `\+`, `"`, `\"`)
	var parts []string
	for _, part := range slices.Backward(certificate.Subject.Names) {
		name := cmp.Or(names[part.Type.String()], part.Type.String())
		parts = append(parts, name+"="+escape.Replace(fmt.Sprint(part.Value)))
	}
	return strings.Join(parts, ", ")
}
