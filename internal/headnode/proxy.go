package headnode

import "os"

// UseProxy gives a command that was typed the proxy that timers run with. Call it before the first request.
func UseProxy() error {
	for _, name := range []string{"http_proxy", "https_proxy", "no_proxy"} {
		if value := Variable(name); value != "" {
			if err := os.Setenv(name, value); err != nil {
				return err
			}
		}
	}
	return nil
}
