package cloud

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sns"
)

// Subscribers returns the addresses that are subscribed to a topic, and whether each has confirmed it.
func (c *Client) Subscribers(ctx context.Context, topic string) (map[string]bool, error) {
	client := sns.NewFromConfig(c.config)
	confirmed := map[string]bool{}
	input := &sns.ListSubscriptionsByTopicInput{TopicArn: &topic}
	for {
		page, err := client.ListSubscriptionsByTopic(ctx, input)
		if err != nil {
			return nil, Explain("sns:ListSubscriptionsByTopic", err, "NotFound")
		}
		for _, subscription := range page.Subscriptions {
			// In place of an ARN, SNS gives a word such as PendingConfirmation.
			address := aws.ToString(subscription.Endpoint)
			confirmed[address] = confirmed[address] || arn.IsARN(aws.ToString(subscription.SubscriptionArn))
		}
		if aws.ToString(page.NextToken) == "" {
			return confirmed, nil
		}
		input.NextToken = page.NextToken
	}
}

// Publish sends a message to a topic's subscribers. The subject must be ASCII, and is cut to what SNS accepts.
func (c *Client) Publish(ctx context.Context, topic, subject, text string) error {
	const longestSubject = 99
	subject = subject[:min(len(subject), longestSubject)]
	_, err := sns.NewFromConfig(c.config).Publish(ctx, &sns.PublishInput{TopicArn: &topic, Subject: &subject, Message: &text})
	if err != nil {
		return Explain("sns:Publish", err)
	}
	return nil
}
