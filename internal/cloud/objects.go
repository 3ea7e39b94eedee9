package cloud

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// FindObject returns nil if an S3 object exists, in whichever region its bucket lies.
func (c *Client) FindObject(ctx context.Context, bucket, key string) error {
	client := s3.NewFromConfig(c.config)
	object := &s3.HeadObjectInput{Bucket: &bucket, Key: &key}
	_, err := client.HeadObject(ctx, object)
	if region := bucketRegion(err); region != "" && region != c.config.Region {
		_, err = client.HeadObject(ctx, object, func(options *s3.Options) { options.Region = region })
	}
	if err != nil {
		return explain("s3:GetObject", err, "NotFound", "NoSuchKey", "NoSuchBucket")
	}
	return nil
}

// bucketRegion returns the region that S3 names when it is asked in the wrong one.
func bucketRegion(err error) string {
	var answer interface{ HTTPResponse() *smithyhttp.Response }
	if !errors.As(err, &answer) || answer.HTTPResponse() == nil || answer.HTTPResponse().Response == nil {
		return ""
	}
	return answer.HTTPResponse().Header.Get("X-Amz-Bucket-Region")
}
