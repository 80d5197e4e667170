package sitetosite

import (
	"net"

	"github.com/snowgauge/snowgauge/receiver"
)

// WrapListener lets a test make connections on loopback seem to come from elsewhere.
func (s *Server) WrapListener(wrap func(net.Listener) net.Listener) { s.listener = wrap(s.listener) }

// ServeRaw serves one RAW connection.
func (s *Server) ServeRaw(conn net.Conn) { s.serveRaw(conn) }

// Held is what a server holds for its senders.
type Held struct{ Bytes, Transactions, Connections, Addresses, IDs int }

func (s *Server) Held() (h Held) {
	for q, into := range map[*receiver.Quota]*int{s.transactions: &h.Transactions, s.connections: &h.Connections, s.unadmitted: &h.Connections} {
		used, addresses := q.Held()
		*into += used
		h.Addresses += addresses
	}
	h.Bytes = s.sink.Uploads().Held()
	for range s.open.Range {
		h.IDs++
	}
	return h
}

// Decode reads packets until source has none left.
func Decode(source interface {
	Read([]byte) (int, error)
	Len() int
}, compressed bool) (files []FlowFile, checksum string, held int, err error) {
	d := newDecoder(source, compressed, func(bytes int) error { held += bytes; return nil })
	for err == nil && source.Len() > 0 {
		err = d.readPacket()
	}
	return d.files, d.checksum(), held, err
}
