//go:build journey

package page

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
)

// browser is one tab of Chromium, driven over a pipe by its DevTools protocol, so that keys and clicks are real ones.
type browser struct {
	t        testing.TB
	commands *os.File
	answers  *bufio.Reader
	session  string
	lastID   int
}

type parameters = map[string]any

func startBrowser(t testing.TB) *browser {
	commandsIn, commands, err := os.Pipe()
	expect.NoError(t, err)
	answers, answersOut, err := os.Pipe()
	expect.NoError(t, err)
	cmd := exec.Command(tool.Installed(t, "bin/chromium"), append(chromiumFlags(t), "--remote-debugging-pipe")...)
	cmd.Env, cmd.ExtraFiles = tool.Env(t, tool.Nowhere), []*os.File{commandsIn, answersOut}
	expect.NoError(t, cmd.Start())
	expect.NoError(t, commandsIn.Close())
	expect.NoError(t, answersOut.Close())
	expect.NoError(t, answers.SetReadDeadline(time.Now().Add(5*time.Minute)))
	t.Cleanup(func() {
		_ = commands.Close() // upon which Chromium exits
		_ = cmd.Wait()
	})
	b := &browser{t: t, commands: commands, answers: bufio.NewReader(answers)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", parameters{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", parameters{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Emulation.setFocusEmulationEnabled", parameters{"enabled": true}, nil)
	return b
}

func (b *browser) call(method string, params parameters, result any) {
	b.t.Helper()
	b.lastID++
	command := parameters{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	text, err := json.Marshal(command)
	expect.NoError(b.t, err)
	_, err = b.commands.Write(append(text, 0))
	expect.NoError(b.t, err)
	for {
		text, err := b.answers.ReadBytes(0)
		expect.NoError(b.t, err)
		var answer struct {
			ID            int
			Result, Error json.RawMessage
		}
		expect.NoError(b.t, json.Unmarshal(text[:len(text)-1], &answer))
		if answer.ID != b.lastID {
			continue // an event
		}
		if answer.Error != nil {
			b.t.Fatalf("%s: %s", method, answer.Error)
		}
		if result != nil {
			expect.NoError(b.t, json.Unmarshal(answer.Result, result))
		}
		return
	}
}

// value returns what a script gives, as text.
func (b *browser) value(script string) string {
	b.t.Helper()
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", parameters{"expression": "Promise.resolve(" + script + ").then(String)", "awaitPromise": true}, &answer)
	if answer.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", script, answer.ExceptionDetails)
	}
	return answer.Result.Value
}

// await waits until a script gives a value, as a page reacts to a key or a link a moment later.
func (b *browser) await(script, want string) {
	b.t.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for b.value(script) != want {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s gives %q, want %q", script, b.value(script), want)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// open loads an address afresh.
func (b *browser) open(address string) {
	b.t.Helper()
	b.call("Page.navigate", parameters{"url": "about:blank"}, nil)
	b.call("Page.navigate", parameters{"url": address}, nil)
	b.await(`location.protocol + document.readyState`, "file:complete")
}

func (b *browser) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", parameters{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
}

var keyCodes = map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "ArrowDown": 40}

func (b *browser) press(key string) {
	event := parameters{"type": "keyDown", "key": key, "windowsVirtualKeyCode": keyCodes[key]}
	if key == "Enter" {
		event["text"] = "\r"
	}
	b.call("Input.dispatchKeyEvent", event, nil)
	b.call("Input.dispatchKeyEvent", parameters{"type": "keyUp", "key": key, "windowsVirtualKeyCode": keyCodes[key]}, nil)
}

func (b *browser) write(text string) { b.call("Input.insertText", parameters{"text": text}, nil) }

// tabTo presses Tab until the focus is on the field with a name, or on the link or button with that text.
func (b *browser) tabTo(name string) {
	b.t.Helper()
	for range 200 {
		b.press("Tab")
		if b.value(`document.activeElement.name || document.activeElement.textContent`) == name {
			return
		}
	}
	b.t.Fatalf("the keyboard cannot reach %q", name)
}

// photograph saves what the window shows, if SCREENSHOTS names a folder.
func (b *browser) photograph(name string) {
	folder := os.Getenv("SCREENSHOTS")
	if folder == "" {
		return
	}
	var picture struct{ Data []byte }
	b.call("Page.captureScreenshot", parameters{}, &picture)
	expect.NoError(b.t, os.WriteFile(filepath.Join(folder, name+".png"), picture.Data, 0o600))
}
