package settings

import "net/mail"

// Alarms is who is told when accounting needs attention.
type Alarms struct {
	// Email is the address that gets every alarm, once its owner confirms the subscription.
	Email string `json:"email,omitempty"`
}

func (a Alarms) validate(v validator) {
	if a.Email != "" && !isBareAddress(a.Email) {
		v.refuse("email", a.Email, "one bare address, such as hpc-admins@example.org")
	}
}

func isBareAddress(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == text
}
