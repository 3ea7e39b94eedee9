// Package page tests the HTML report in a real browser. Its tests have the build tag journey.
package page
