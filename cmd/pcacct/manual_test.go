package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/manual"
	"pcluster-accounting/test/harness/tool"
)

func TestEveryCommandHasAnExampleThatWorks(t *testing.T) {
	for _, cmd := range allCommands(newRootCommand()) {
		t.Run(cmd.CommandPath(), func(t *testing.T) {
			if cmd.HasParent() && !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
				t.Errorf("the help has no example of %s", cmd.CommandPath())
			}
			for _, args := range calls(t, cmd.Example) {
				try(t, args)
			}
		})
	}
}

func TestTheHelpFitsOneScreenAndGroupsEveryCommand(t *testing.T) {
	const screenLines, screenColumns = 30, 80
	root := newRootCommand()
	for _, cmd := range root.Commands() {
		if !cmd.Hidden && cmd.GroupID == "" {
			t.Errorf("%s is in no group", cmd.Name())
		}
	}
	lines := slices.Collect(strings.Lines(root.Short + "\n\n" + root.UsageString()))
	if len(lines) > screenLines {
		t.Errorf("the help has %d lines, and a screen has %d", len(lines), screenLines)
	}
	for _, line := range lines {
		if len(line) > screenColumns {
			t.Errorf("this line of the help does not fit %d columns: %s", screenColumns, line)
		}
	}
}

func TestEveryFormatThatCompletesIsAccepted(t *testing.T) {
	for _, cmd := range allCommands(newRootCommand()) {
		if flag := cmd.Flag("format"); flag != nil {
			complete, _ := cmd.GetFlagCompletionFunc(flag.Name)
			choices, _ := complete(cmd, nil, "")
			for _, choice := range choices {
				if err := flag.Value.Set(choice); err != nil {
					t.Errorf("%s --format %q: %v", cmd.CommandPath(), choice, err)
				}
			}
		}
	}
}

var inlineCommand = regexp.MustCompile(`^(sudo )?pcacct `)

func TestTheManualsCommandsWork(t *testing.T) {
	parsed, ran := 0, 0
	for _, page := range manual.Pages(t) {
		for _, code := range page.Code {
			script, shown := code.Text, ""
			isInline := code.Language == manual.Span && inlineCommand.MatchString(script)
			if code.Language == "console" {
				script, shown, _ = strings.Cut(strings.TrimPrefix(code.Text, "$ "), "\n")
			} else if code.Language != "sh" && !isInline {
				continue
			}
			t.Run(code.Place, func(t *testing.T) {
				for _, args := range calls(t, script) {
					parsed++
					if isInline { // a sentence may leave out what the command needs
						parse(t, args)
					} else if printed, ok := try(t, args); ok {
						ran++
						mustShow(t, printed, shown)
					}
				}
			})
		}
	}
	t.Logf("parsed %d command lines, and ran %d", parsed, ran)
	if ran == 0 && !t.Failed() {
		t.Error("ran no command")
	}
}

// calls returns the arguments of each call of pcacct in a shell script.
func calls(t *testing.T, script string) (all [][]string) {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	expect.NoError(t, err)
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			continue
		}
		words := call.Args
		if len(words) > 0 && words[0].Lit() == "sudo" {
			words = words[1:]
		}
		if len(words) > 0 && filepath.Base(words[0].Lit()) == "pcacct" {
			args, err := expand.Fields(nil, words[1:]...)
			expect.NoError(t, err)
			all = append(all, args)
		}
	}
	return all
}

// parse checks a command line against the real commands and flags.
func parse(t *testing.T, args []string) *cobra.Command {
	t.Helper()
	root := newRootCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	cmd, rest, err := root.Find(args)
	expect.NoError(t, err)
	cmd.InitDefaultHelpFlag()
	expect.NoError(t, cmd.ParseFlags(rest))
	expect.NoError(t, cmd.ValidateFlagGroups())
	if given := cmd.Flags().Args(); len(given) > 0 {
		expect.NoError(t, cmd.ValidateArgs(given))
	}
	return cmd
}

// try parses a command line and, unless it needs AWS or Slurm, runs it.
func try(t *testing.T, args []string) (printed string, ran bool) {
	t.Helper()
	cmd := parse(t, args)
	offline := []string{"pcacct", "init", "validate", "render", "rate", "bash", "zsh", "fish"}
	if !slices.Contains(offline, cmd.Name()) && !cmd.Flags().Changed("sacct") {
		return "", false
	}
	program, err := exec.LookPath("pcacct")
	expect.NoError(t, err)
	env := []string{"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=" + tool.Nowhere}
	return tool.MustRun(t, projectFor(t, cmd), env, program, args...).Stdout, true
}

// projectFor makes a deployed copy of examples/chargeback that also has the files which cmd reads.
func projectFor(t *testing.T, cmd *cobra.Command) string {
	t.Helper()
	dir := t.TempDir()
	example := "examples/chargeback"
	if cmd.Flags().Changed("aws-bill") {
		example += "/aws-bill"
	}
	expect.NoError(t, os.CopyFS(dir, os.DirFS(tool.InRepo(t, example))))
	if name := cmd.Flags().Arg(0); strings.Contains(cmd.Use, "CLUSTER") && name != "" {
		text, err := os.ReadFile(filepath.Join(dir, project.SettingsFile))
		expect.NoError(t, err)
		expect.NoError(t, os.WriteFile(filepath.Join(dir, project.SettingsFile), append(text, "clusters: [{name: "+name+"}]\n"...), 0o600))
	}
	expect.NoError(t, writeOutputs(dir))
	exampleFiles := map[string]string{
		"sacct": "jobs.psv", "base": project.BaseFile, "cluster-file": project.BaseFile, "settings": project.SettingsFile,
	}
	for flag, example := range exampleFiles {
		if !cmd.Flags().Changed(flag) {
			continue
		}
		for name := range strings.SplitSeq(strings.Trim(cmd.Flag(flag).Value.String(), "[]"), ",") {
			if name != example {
				expect.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o755))
				expect.NoError(t, os.Symlink(filepath.Join(dir, example), filepath.Join(dir, name)))
			}
		}
	}
	return dir
}

// mustShow compares output with the manual's copy of it, where a line of three dots stands for any lines.
func mustShow(t *testing.T, printed, shown string) {
	t.Helper()
	rest := printed
	for part := range strings.SplitSeq(shown, "...\n") {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("the manual shows:\n%s\nbut the command prints:\n%s", part, printed)
		}
		rest = after
	}
}
