// Package journey follows a user from an empty account to a cluster file that pcluster accepts,
// with the real CDK CLI and the real pcluster against moto. Run it with make test-journey.
package journey
