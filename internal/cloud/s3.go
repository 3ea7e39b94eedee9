package cloud

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"pcluster-accounting/internal/files/store"
)

// Folder is the objects under one prefix of a bucket, named by the rest of their keys.
// The bucket may be in any region.
type Folder struct {
	client         atomic.Pointer[s3.Client] // replaced when S3 names the bucket's region
	bucket, prefix string
}

// Folder returns the folder at an address such as s3://bucket/prefix. It calls nothing yet.
func (c *Client) Folder(address string) *Folder {
	bucket, prefix, _ := strings.Cut(strings.TrimPrefix(address, "s3://"), "/")
	if prefix != "" && !strings.HasSuffix(prefix, "/") {
		prefix += "/"
	}
	folder := &Folder{bucket: bucket, prefix: prefix}
	folder.client.Store(s3.NewFromConfig(c.config, func(options *s3.Options) {
		options.Region = cmp.Or(options.Region, "us-east-1") // any region can name the bucket's own
		options.DisableLogOutputChecksumValidationSkipped = true
	}))
	return folder
}

// FindObject returns nil if an S3 object exists, in whichever region its bucket lies.
func (c *Client) FindObject(ctx context.Context, bucket, key string) error {
	err := c.Folder(bucket).inBucketRegion(func(client *s3.Client) error {
		_, err := client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &bucket, Key: &key})
		return err
	})
	if err != nil {
		return Explain("s3:GetObject", err, "NotFound", "NoSuchKey", "NoSuchBucket")
	}
	return nil
}

// Path returns the address of an object.
func (f *Folder) Path(name string) string { return "s3://" + f.bucket + "/" + f.prefix + name }

// List names every object in the folder and below it.
func (f *Folder) List(ctx context.Context) ([]string, error) {
	var names []string
	input := &s3.ListObjectsV2Input{Bucket: &f.bucket, Prefix: &f.prefix}
	err := f.inBucketRegion(func(client *s3.Client) error {
		for {
			page, err := client.ListObjectsV2(ctx, input)
			if err != nil {
				return err
			}
			for _, object := range page.Contents {
				names = append(names, strings.TrimPrefix(aws.ToString(object.Key), f.prefix))
			}
			if !aws.ToBool(page.IsTruncated) {
				return nil
			}
			input.ContinuationToken = page.NextContinuationToken
		}
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list %s: %w", f.Path(""), Explain("s3:ListBucket", err))
	}
	return names, nil
}

// Read returns an object.
func (f *Folder) Read(ctx context.Context, name string) ([]byte, error) {
	data, _, err := f.get(ctx, name)
	return data, err
}

func (f *Folder) get(ctx context.Context, name string) (data []byte, etag *string, err error) {
	err = f.inBucketRegion(func(client *s3.Client) error {
		object, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: &f.bucket, Key: aws.String(f.prefix + name)})
		if err != nil {
			return err
		}
		defer object.Body.Close() //nolint:errcheck // nothing was written to it
		etag = object.ETag
		data, err = io.ReadAll(object.Body)
		return err
	})
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read %s: %w", f.Path(name), Explain("s3:GetObject", err))
	}
	return data, etag, nil
}

// Write stores an object, which S3 does whole or not at all.
func (f *Folder) Write(ctx context.Context, name string, data []byte) error {
	return f.put(ctx, name, data, s3.PutObjectInput{})
}

// Replace stores an object on the condition that it still holds old, or does not exist if old is nil.
func (f *Folder) Replace(ctx context.Context, name string, old, data []byte) error {
	if old == nil {
		return f.put(ctx, name, data, s3.PutObjectInput{IfNoneMatch: aws.String("*")})
	}
	// The tag of an encrypted object cannot be worked out from its content.
	present, etag, err := f.get(ctx, name)
	if err != nil {
		return err
	}
	if !bytes.Equal(present, old) {
		return fmt.Errorf("cannot write %s: %w", f.Path(name), store.ErrChanged)
	}
	return f.put(ctx, name, data, s3.PutObjectInput{IfMatch: etag})
}

// put takes an input that holds only the write's condition, if it has one.
func (f *Folder) put(ctx context.Context, name string, data []byte, input s3.PutObjectInput) error {
	err := f.inBucketRegion(func(client *s3.Client) error {
		input.Bucket, input.Key, input.Body = &f.bucket, aws.String(f.prefix+name), bytes.NewReader(data)
		_, err := client.PutObject(ctx, &input)
		return err
	})
	refusal, refused := errors.AsType[smithy.APIError](err)
	switch {
	case err == nil:
		return nil
	case refused && (refusal.ErrorCode() == "PreconditionFailed" || refusal.ErrorCode() == "ConditionalRequestConflict"):
		return fmt.Errorf("cannot write %s: %w", f.Path(name), store.ErrChanged)
	default:
		return fmt.Errorf("cannot write %s: %w", f.Path(name), Explain("s3:PutObject", err))
	}
}

// inBucketRegion makes a call, and repeats it if S3 answers that the bucket is in another region.
// Asking for the region first would cost every command a request, though it is nearly always right.
func (f *Folder) inBucketRegion(call func(*s3.Client) error) error {
	client := f.client.Load()
	err := call(client)
	region := regionNamedIn(err)
	if region == "" || region == client.Options().Region {
		return err
	}
	client = s3.New(client.Options(), func(options *s3.Options) { options.Region = region })
	f.client.Store(client)
	return call(client)
}

// regionNamedIn returns the bucket's region from S3's refusal of a request, or "".
func regionNamedIn(err error) string {
	var answer interface{ HTTPResponse() *smithyhttp.Response }
	if !errors.As(err, &answer) || answer.HTTPResponse() == nil || answer.HTTPResponse().Response == nil {
		return ""
	}
	return answer.HTTPResponse().Header.Get("X-Amz-Bucket-Region")
}
