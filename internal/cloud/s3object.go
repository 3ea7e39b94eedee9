package cloud

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"pcluster-accounting/internal/files/store"
)

// Open opens an object, of which each read is one request. Reads fail once the object has been replaced.
func (f *Folder) Open(ctx context.Context, name string) (store.File, error) {
	key := f.prefix + name
	var head *s3.HeadObjectOutput
	err := f.inBucketRegion(func(client *s3.Client) (err error) {
		head, err = client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &f.bucket, Key: &key})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", f.Path(name), Explain("s3:GetObject", err, "NotFound"))
	}
	o := &object{ctx: ctx, client: f.client.Load(), input: s3.GetObjectInput{Bucket: &f.bucket, Key: &key, IfMatch: head.ETag}}
	return openObject{io.NewSectionReader(o, 0, aws.ToInt64(head.ContentLength))}, nil
}

// openObject keeps reads within the object.
type openObject struct{ *io.SectionReader }

func (openObject) Close() error { return nil }

type object struct {
	ctx    context.Context
	client *s3.Client
	input  s3.GetObjectInput
}

func (o *object) ReadAt(buffer []byte, offset int64) (int, error) {
	if len(buffer) == 0 {
		return 0, nil
	}
	input := o.input
	input.Range = aws.String(fmt.Sprintf("bytes=%d-%d", offset, offset+int64(len(buffer))-1))
	part, err := o.client.GetObject(o.ctx, &input)
	if err != nil {
		err = Explain("s3:GetObject", err, "PreconditionFailed", "NoSuchKey")
		if errors.Is(err, ErrNotFound) {
			err = errors.New("it was replaced while it was being read; run the command again")
		}
		return 0, store.ReadError{Cause: err}
	}
	defer part.Body.Close() //nolint:errcheck // nothing was written to it
	n, err := io.ReadFull(part.Body, buffer)
	if err != nil {
		return n, store.ReadError{Cause: fmt.Errorf("the download broke off (%w); run the command again", err)}
	}
	return n, nil
}
