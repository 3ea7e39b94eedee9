"""Makes one AWS call and prints the answer. Usage: call.py SERVICE OPERATION JSON-PARAMETERS"""

import json
import sys

import boto3

if __name__ == "__main__":
    service, operation, parameters = sys.argv[1:]
    answer = getattr(boto3.client(service), operation)(**json.loads(parameters) or {})
    json.dump(answer, sys.stdout, default=str)
