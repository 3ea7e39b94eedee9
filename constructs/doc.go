// Package constructs holds the CDK constructs that give ParallelCluster clusters Slurm accounting.
//
// [NewStack] builds the stack that cdk deploy deploys. In an app of your own, [NewAccounting] adds
// the same resources and outputs to any stack, optionally in your VPC. [NewNetwork], [NewDatabase]
// and [NewNodeFiles] are its parts, and each works alone.
//
// Every constructor validates its settings first and returns an error rather than panicking. None
// looks anything up in AWS. Construct ids decide logical ids, so they never change.
package constructs
