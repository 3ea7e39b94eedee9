"""moto, with what it lacks for cdk deploy and for pcluster's dry run.

These modules replace parts of moto's internals, so they hold only for the pinned version.
"""
