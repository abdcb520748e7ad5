package sessions

import (
	"context"
	"net"
)

// A Dial is the DialContext of a session's transports.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// dialDuring makes connections that close when life ends. CloseIdleConnections would not do: it misses those that are
// in use or being made, and the transport's next request undoes it.
func dialDuring(life context.Context) Dial {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stop := context.AfterFunc(life, cancel)
		defer stop()
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		forget := context.AfterFunc(life, func() { _ = conn.Close() })
		return &ownedConn{conn, forget}, nil
	}
}

// An ownedConn takes no memory of its session's once it is closed.
type ownedConn struct {
	net.Conn
	forget func() bool
}

func (c *ownedConn) Close() error {
	c.forget()
	return c.Conn.Close()
}
