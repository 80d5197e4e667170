package demo

import (
	"errors"
	"fmt"
	"net"
)

// Port is a TCP port on 127.0.0.1.
type Port uint16

// Address is the host and port.
func (p Port) Address() string { return fmt.Sprintf("127.0.0.1:%d", p) }

// URL is the address for HTTP.
func (p Port) URL() string { return "http://" + p.Address() }

// Ports are all that the demo listens on.
type Ports struct {
	Sandbox, Snowgauge, Receiver, Raw, Prometheus, Alertmanager, Inbox, SMTP Port
}

// DefaultPorts agree with the addresses in examples/.
func DefaultPorts() Ports {
	return Ports{Sandbox: 9980, Snowgauge: 9975, Receiver: 9976, Raw: 9977, Prometheus: 9090, Alertmanager: 9093, Inbox: 9981, SMTP: 9925}
}

// PortFlag is the command-line flag that sets one of the Ports.
type PortFlag struct {
	Name string
	User string // what listens there
	Port *Port
}

// Flags lists a flag for each port.
func (p *Ports) Flags() []PortFlag {
	return []PortFlag{
		{"port.sandbox", "the Snowflake sandbox", &p.Sandbox},
		{"port.snowgauge", "snowgauge", &p.Snowgauge},
		{"port.receiver", "snowgauge's receiver", &p.Receiver},
		{"port.raw", "NiFi's RAW transport", &p.Raw},
		{"port.prometheus", "Prometheus", &p.Prometheus},
		{"port.alertmanager", "Alertmanager", &p.Alertmanager},
		{"port.inbox", "the inbox page and the Slack stand-in", &p.Inbox},
		{"port.smtp", "the mail stand-in", &p.SMTP},
	}
}

// checkFree names every port that cannot be had. It holds them all at once, so
// that one given twice is found too.
func (p *Ports) checkFree() error {
	var problems []error
	for _, flag := range p.Flags() {
		listener, err := net.Listen("tcp", flag.Port.Address())
		if err == nil {
			defer listener.Close()
			if *flag.Port != 0 {
				continue
			}
			err = errors.New("it is not a port")
		}
		problems = append(problems, fmt.Errorf("port %d, for %s, is not available (%w); choose another, as in: make demo DEMO_FLAGS=--%s=PORT",
			*flag.Port, flag.User, err, flag.Name))
	}
	return errors.Join(problems...)
}
