package sender

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/snowgauge/snowgauge/receiver/sitetosite/wire"
)

// rawRoute is a connection past its handshake.
type rawRoute struct {
	*Client
	conn net.Conn
}

// openRaw asks for the peers on one connection, and opens another for the data.
func (c *Client) openRaw(ctx context.Context, first wire.Peer, portID string) (route, error) {
	peer := first
	asking, err := c.dial(ctx, first, nil, func(r *rawRoute) (err error) {
		peer.Host, peer.Port, err = r.firstPeer()
		return err
	})
	if err != nil {
		return nil, err
	}
	asking.close()
	properties := map[string]string{wire.PortProperty: portID, wire.CompressionProperty: strconv.FormatBool(c.options.Compress)}
	return c.dial(ctx, peer, properties, func(r *rawRoute) error {
		return r.propose(wire.AppendText(nil, wire.NegotiateCodec), wire.Codec, wire.CodecVersion)
	})
}

// dial connects, shakes hands and makes a first request.
func (c *Client) dial(ctx context.Context, peer wire.Peer, properties map[string]string, request func(*rawRoute) error) (*rawRoute, error) {
	dial := (&net.Dialer{}).DialContext
	if peer.Secure {
		dial = (&tls.Dialer{Config: c.options.TLS}).DialContext
	}
	conn, err := dial(ctx, "tcp", address(peer))
	if err != nil {
		return nil, err
	}
	r := &rawRoute{c, conn}
	defer r.closeWith(ctx)()
	if err = r.greet(peer, properties); err == nil {
		err = request(r)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return r, nil
}

func (r *rawRoute) closeWith(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { r.conn.Close() })
}

func (r *rawRoute) greet(peer wire.Peer, properties map[string]string) error {
	if err := r.propose([]byte(wire.Magic), wire.Protocol, wire.ProtocolVersion); err != nil {
		return err
	}
	handshake := wire.AppendInt(wire.AppendText(wire.AppendText(nil, uuid.NewString()), "nifi://"+address(peer)), len(properties))
	for name, value := range properties {
		handshake = wire.AppendText(wire.AppendText(handshake, name), value)
	}
	_, err := r.ask(handshake, wire.PropertiesOK)
	return err
}

func (r *rawRoute) propose(lead []byte, name string, version int) error {
	if _, err := r.conn.Write(wire.AppendInt(wire.AppendText(lead, name), version)); err != nil {
		return err
	}
	var answer [1]byte
	_, err := io.ReadFull(r.conn, answer[:])
	if err == nil && answer[0] != wire.Agreed {
		err = fmt.Errorf("the receiver does not speak %s version %d", name, version)
	}
	return err
}

// ask returns the message of the wanted code, or a Refusal for another.
func (r *rawRoute) ask(question []byte, want wire.Code) (string, error) {
	if _, err := r.conn.Write(question); err != nil {
		return "", err
	}
	code, message, err := wire.ReadCode(r.conn)
	if err == nil && code != want {
		err = &Refusal{Code: int(code), Message: message}
	}
	return message, err
}

func (r *rawRoute) firstPeer() (host string, port int, err error) {
	if _, err := r.conn.Write(wire.AppendText(nil, wire.RequestPeers)); err != nil {
		return "", 0, err
	}
	if count, err := wire.ReadInt(r.conn); err != nil || count < 1 {
		return "", 0, errors.Join(errors.New("the receiver lists no peers"), err)
	}
	if host, err = wire.ReadText(r.conn); err != nil {
		return "", 0, err
	}
	if port, err = wire.ReadInt(r.conn); err != nil {
		return "", 0, err
	}
	_, err = io.CopyN(io.Discard, r.conn, 1+4) // whether it is secure, and its load
	return host, port, err
}

func (r *rawRoute) transact(ctx context.Context, packets [][]byte, checksum string) error {
	defer r.closeWith(ctx)()
	upload := wire.AppendText(nil, wire.SendFlowFiles)
	for i, packet := range packets {
		if i > 0 {
			upload = wire.AppendCode(upload, wire.Continue, "")
		}
		upload = append(upload, packet...)
	}
	theirs, err := r.ask(wire.AppendCode(upload, wire.Finish, ""), wire.Confirm)
	if err != nil {
		return err
	}
	if theirs != checksum {
		_, err := r.conn.Write(wire.AppendCode(nil, wire.BadChecksum, ""))
		return errors.Join(checksumError(checksum, theirs), err)
	}
	r.options.BeforeCommit()
	_, err = r.ask(wire.AppendCode(nil, wire.Confirm, ""), wire.Finished)
	return err
}

// close says goodbye if it can: the connection may be broken.
func (r *rawRoute) close() {
	_ = r.conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = r.conn.Write(wire.AppendText(nil, wire.Shutdown))
	r.conn.Close()
}
