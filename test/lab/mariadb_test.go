//go:build lab

package lab_test

import (
	"io"
	"net/http"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

const ownServer = `database:
  existing:
    host: mariadb.example.org
    user: clusteradmin
    secret: arn:aws:secretsmanager:eu-west-1:111122223333:secret:slurm/password-AbC123
`

// Every other test has MySQL, as Aurora is. A user's own server may be MariaDB.
func TestAUsersOwnMariaDB(t *testing.T) {
	t.Parallel()
	l := lab.Boot(t, lab.Options{Slurm: lab.Slurm22, MariaDB: true, Settings: ownServer})
	// The privileges that the manual asks for, and no others.
	l.Run(`mysql -e "REVOKE ALL, GRANT OPTION FROM clusteradmin; GRANT ALL ON hpc.* TO 'clusteradmin'@'%'"`)
	succeeds(t, l.Create())
	expect.Contains(t, l.SQL("SELECT VERSION()"), "MariaDB")
	gpusAreAccounted(t, l)

	// The only time that pcacct itself logs in to the database.
	l.SQL("ALTER USER clusteradmin IDENTIFIED BY 'LabPassword2'")
	l.ServeAWS(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"SecretString": "LabPassword2"}`)
	}))
	succeeds(t, l.RunTimer("password"))
	l.AwaitDaemon(lab.Slurmdbd)
	runsJobs(l)
	l.AwaitSuccess("pcacct doctor")
}
