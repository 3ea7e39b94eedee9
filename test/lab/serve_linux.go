//go:build lab

package lab

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// ServeAWS answers, until the test ends, every call that an AWS SDK makes inside the lab.
func (l *Lab) ServeAWS(handler http.Handler) {
	l.t.Helper()
	var listener net.Listener
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so that the thread ends with the goroutine
		var err error
		listener, err = listenIn("/proc/" + l.pid + "/ns/net")
		done <- err
	}()
	l.check(<-done)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	l.t.Cleanup(server.Close)
}

// listenIn moves the calling thread into a network namespace for good.
func listenIn(namespace string) (net.Listener, error) {
	file, err := os.Open(namespace)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	if err := unix.Setns(int(file.Fd()), unix.CLONE_NEWNET); err != nil {
		return nil, err
	}
	return net.Listen("tcp4", awsAddress)
}
