//go:build lab

package accounts_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"pcluster-accounting/internal/accounts"
	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

// The lab's one node costs 4.80 an hour, so an hour of one of its 48 CPUs costs 0.10. Tokyo's days begin at 15:00 UTC.
const grant = `billing: {timezone: Asia/Tokyo, rates: [{instance_type: g5.12xlarge, hourly: 4.8}]}
clusters:
- name: hpc
  accounts:
    enforce: true
    warn_days_before: [7]
    qos: [{name: urgent, usage_factor: 2}]
    tree:
    - name: physics
      users: [alice]
      contacts: [physics@example.org]
      budget: {money: 100, per: life, from: 2026-03-10, before: 2026-04-20, top_ups: [{from: 2026-04-02, money: 50}]}
    - {name: biology, users: [bob], contacts: [biology@example.org], budget: {cpu_hours: 100, per: year}}
`

func tokyo(day string, hours float64) time.Time {
	midnight, _ := time.Parse(time.RFC3339, day+"T00:00:00+09:00")
	return midnight.Add(time.Duration(hours * float64(time.Hour)))
}

// sns stands in for SNS. Every topic has one confirmed subscriber.
type sns struct {
	sync.Mutex
	isDown bool
	// published has the topic and the subject of each message.
	published []string
}

func (s *sns) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	action, result := r.FormValue("Action"), ""
	switch {
	case s.isDown:
		http.Error(w, "<ErrorResponse><Error><Code>KMSDisabled</Code></Error></ErrorResponse>", http.StatusBadRequest)
		return
	case action == "Publish":
		s.published = append(s.published, r.FormValue("TopicArn")+" "+r.FormValue("Subject"))
	default:
		result = "<Subscriptions><member><SubscriptionArn>" + r.FormValue("TopicArn") + ":1</SubscriptionArn></member></Subscriptions>"
	}
	fmt.Fprintf(w, "<%sResponse><%[1]sResult>%s</%[1]sResult></%[1]sResponse>", action, result)
}

func (s *sns) setDown(isDown bool) {
	s.Lock()
	defer s.Unlock()
	s.isDown = isDown
}

// wantTold checks all the messages so far. Each must have gone to the topic of physics.
func (s *sns) wantTold(t *testing.T, subjects ...string) {
	t.Helper()
	s.Lock()
	defer s.Unlock()
	var want []string
	for _, subject := range subjects {
		want = append(want, release.ContactTopic(release.ContactTopics(lab.ContactTopics, "hpc"), "physics")+" physics "+subject)
	}
	expect.Equal(t, "the warnings", strings.Join(s.published, "\n"), strings.Join(want, "\n"))
}

func apply(t *testing.T, l *lab.Lab) {
	t.Helper()
	if r := l.RunTimer("accounts"); r.Code != 0 {
		t.Fatal(r)
	}
}

// heldJob waits until Slurm holds a job, and returns what alice's balance says of it.
func heldJob(t *testing.T, l *lab.Lab, id, reason string) accounts.HeldJob {
	t.Helper()
	awaitHeld(l, id, reason)
	text := l.As("alice").Run("pcacct accounts balance --format json")
	held, isHeld := expect.JSON[accounts.Statement](t, text).Held(id)
	if !isHeld {
		t.Fatalf("job %s is not in:\n%s", id, text)
	}
	return held
}

// Only Slurm's clock is moved. pcacct follows, since it takes the present from slurmctld.
func TestAGrantsLife(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{Settings: grant, Clock: tokyo("2026-03-09", 22)})
	alice, topics := l.As("alice"), &sns{}
	l.ServeAWS(topics)
	const at80, beforeTheEnd = "has spent 80% of its budget", "has a budget that expires on 2026-04-20"

	t.Log("it starts")
	early := alice.Submit("--wrap=true")
	expect.Contains(t, heldJob(t, l, early, "AssocGrpCPUMinutesLimit").Reason, "starts on 2026-03-10")
	l.MoveClock(tokyo("2026-03-10", 0))
	apply(t, l)
	l.AwaitJob(early, "COMPLETED")

	t.Log("jobs for which Slurm had no prices count as on the invoice")
	l.MoveClock(tokyo("2026-03-11", 0))
	urgent := map[string]string{"id_qos": "(SELECT id FROM qos_table WHERE name = 'urgent')"}
	l.Seed(
		lab.Job{User: "alice", Account: "physics", CPUs: 48, Start: tokyo("2026-03-10", 1), End: tokyo("2026-03-10", 16)},
		lab.Job{User: "alice", Account: "physics", CPUs: 48, Start: tokyo("2026-03-10", 16), End: tokyo("2026-03-10", 17), Columns: urgent},
		lab.Job{User: "bob", Account: "biology", CPUs: 24, Start: tokyo("2026-03-10", 18), End: tokyo("2026-03-10", 19)})
	topics.setDown(true)
	expect.Contains(t, l.RunTimer("accounts").Stderr, "the warning that physics "+at80+" is not sent yet", "KMSDisabled")
	expect.Equal(t, "spent", balance(t, l, "physics", "money").Spent, 81.6)
	expect.Contains(t, l.Run("pcacct invoice --month 2026-03 --format csv | grep physics"), "76.80")
	expect.Contains(t, alice.Run("pcacct accounts balance"), "the invoice's rules charge 76.80 up to 2026-03-11", "4.80 for the usage factors")

	t.Log("it warns once, whatever happens")
	topics.setDown(false)
	apply(t, l)
	apply(t, l)
	l.MustUpdate(strings.Replace(grant, "cpu_hours: 100", "cpu_hours: 100, money: 100", 1))
	topics.wantTold(t, at80)
	expect.Equal(t, "a budget that was added in mid-period", balance(t, l, "biology", "money").Spent, 2.4)

	holdsUntilATopUp(t, l)

	t.Log("a reboot repeats no warning that was sent, and loses none that was not")
	l.MoveClock(tokyo("2026-04-19", 23.9))
	topics.setDown(true)
	expect.Contains(t, l.RunTimer("accounts").Stderr, "the warning that physics "+beforeTheEnd+" is not sent yet")
	l.Reboot()
	expect.Contains(t, l.Try("pcacct doctor --format json").Stdout, "the warning that physics "+beforeTheEnd+" is not sent yet")
	topics.setDown(false)
	apply(t, l)
	topics.wantTold(t, at80, beforeTheEnd)

	t.Log("it expires, stops new jobs and kills none")
	last := alice.Submit("--time=60", "--wrap=sleep 3600")
	l.AwaitJob(last, "RUNNING")
	l.MoveClock(tokyo("2026-04-20", 0))
	apply(t, l)
	late := alice.Submit("--time=1", "--wrap=true")
	expect.Contains(t, heldJob(t, l, late, "AssocGrpCPUMinutesLimit").Reason, "can never start", "expired on 2026-04-20")
	l.AwaitJob(l.As("bob").Submit("--time=1", "--wrap=true"), "COMPLETED")
	expect.Equal(t, "the job that was running", l.Run(`squeue -h -j "$1" -o %T`, last), "RUNNING")

	t.Log("a head node that has neither the state nor the jobs knows what was spent, and repeats no warning")
	l.SQL("DELETE FROM " + l.Table("job") + " WHERE job_name = 'seeded'")
	l.Run(`rm "$1"`, ledgerFile)
	apply(t, l)
	if b := balance(t, l, "physics", "money"); b.Status != accounts.Expired || b.Budget != 150 || b.Spent < 81.6 || b.Spent > 82 {
		t.Errorf("the balance is %+v", b)
	}
	topics.wantTold(t, at80, beforeTheEnd, "has a budget that expired on 2026-04-20")
}

// holdsUntilATopUp is the part of a grant's life in which physics has 18.40 left.
func holdsUntilATopUp(t *testing.T, l *lab.Lab) {
	alice := l.As("alice")

	t.Log("the longest time starts, and a minute more does not")
	whole := alice.Submit("--exclusive", "--time=3:51:00", "--wrap=true")
	longest := heldJob(t, l, whole, "AssocGrpBillingMinutes").LongestTime
	expect.Equal(t, "the longest time for 18.40", *longest, "3:50:00")
	alice.Run(`scontrol update job "$1" TimeLimit="$2"`, whole, *longest)
	l.AwaitJob(whole, "COMPLETED")

	t.Log("it holds a job, and says why")
	held := alice.Submit("--cpus-per-task=24", "--time=20:00:00", "--wrap=sleep 3600")
	hopeless := alice.Submit("--cpus-per-task=24", "--time=30:00:00", "--wrap=true")
	expect.Contains(t, heldJob(t, l, hopeless, "AssocGrpBillingMinutes").Reason, "can never start", "needs 72.00 USD")
	why := heldJob(t, l, held, "AssocGrpBillingMinutes")
	expect.Contains(t, why.Reason, "waits for the budget of physics", "needs 48.00 USD")
	expect.Contains(t, strings.Join(strings.Fields(alice.Run(`pcacct job "$1"`, held)), " "), why.Reason, why.Advice)
	expect.Contains(t, l.Try("pcacct doctor --format json").Stdout, "job "+held+" of alice is held. "+why.Reason, why.Advice)

	t.Log("the job runs after a top-up, in another month")
	l.MoveClock(tokyo("2026-04-02", 0))
	apply(t, l)
	l.AwaitJob(held, "RUNNING")
	alice.Run(`scancel "$1" "$2"`, held, hopeless)
	l.AwaitJob(held, "CANCELLED")
}
