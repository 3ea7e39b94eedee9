package cloud

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Folder is the objects under one prefix of a bucket, named by the rest of their keys.
type Folder struct {
	client         *s3.Client
	bucket, prefix string
}

// Folder returns the folder at an address such as s3://bucket/prefix. It calls nothing yet.
func (c *Client) Folder(address string) *Folder {
	bucket, prefix, _ := strings.Cut(strings.TrimPrefix(address, "s3://"), "/")
	if prefix != "" && !strings.HasSuffix(prefix, "/") {
		prefix += "/"
	}
	client := s3.NewFromConfig(c.config, func(options *s3.Options) {
		if options.Region == "" {
			options.Region = "us-east-1" // List learns the bucket's own
		}
		options.DisableLogOutputChecksumValidationSkipped = true
	})
	return &Folder{client, bucket, prefix}
}

// Path returns the address of an object.
func (f *Folder) Path(name string) string { return "s3://" + f.bucket + "/" + f.prefix + name }

// List names every object in the folder and below it. It also finds the bucket's region, so call it first.
func (f *Folder) List(ctx context.Context) ([]string, error) {
	names, err := f.list(ctx)
	if region := bucketRegion(err); region != "" && region != f.client.Options().Region {
		f.client = s3.New(f.client.Options(), func(options *s3.Options) { options.Region = region })
		names, err = f.list(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", f.Path(""), explain("s3:ListBucket", err))
	}
	return names, nil
}

// list does without the SDK's paginator, which would keep every call of S3 in the program.
func (f *Folder) list(ctx context.Context) ([]string, error) {
	var names []string
	for request := (&s3.ListObjectsV2Input{Bucket: &f.bucket, Prefix: &f.prefix}); ; {
		page, err := f.client.ListObjectsV2(ctx, request)
		if err != nil {
			return nil, err
		}
		for _, object := range page.Contents {
			names = append(names, strings.TrimPrefix(aws.ToString(object.Key), f.prefix))
		}
		if request.ContinuationToken = page.NextContinuationToken; !aws.ToBool(page.IsTruncated) {
			return names, nil
		}
	}
}

// Read returns an object.
func (f *Folder) Read(ctx context.Context, name string) ([]byte, error) {
	var data []byte
	object, err := f.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &f.bucket, Key: aws.String(f.prefix + name)})
	if err == nil {
		defer object.Body.Close() //nolint:errcheck // only read
		data, err = io.ReadAll(object.Body)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", f.Path(name), explain("s3:GetObject", err))
	}
	return data, nil
}

// Write stores an object, which S3 does whole or not at all.
func (f *Folder) Write(ctx context.Context, name string, data []byte) error {
	_, err := f.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &f.bucket, Key: aws.String(f.prefix + name), Body: bytes.NewReader(data)})
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.Path(name), explain("s3:PutObject", err))
	}
	return nil
}
