package settings

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var idPattern = regexp.MustCompile(`^([0-9a-f]{8}|[0-9a-f]{17})$`)

// id checks the id of an EC2 resource, whose prefix says what kind it is.
func (v validator) id(key, value, prefix string) {
	if digits, ok := strings.CutPrefix(value, prefix+"-"); !ok || !idPattern.MatchString(digits) {
		v.refuse(key, value, "an id such as "+prefix+"-0123456789abcdef0")
	}
}

// arnKind is a kind of ARN. The first group of its pattern is the region.
type arnKind struct {
	pattern *regexp.Regexp
	want    string
}

var (
	// IAM does not match a key by its alias, nor a secret by an ARN that lacks the random suffix.
	keyARN = arnKind{
		regexp.MustCompile(`^arn:aws[a-z-]*:kms:([a-z0-9-]+):[0-9]{12}:key/[a-z0-9-]+$`),
		"a key's ARN and not an alias, such as arn:aws:kms:REGION:ACCOUNT:key/ID",
	}
	secretARN = arnKind{
		regexp.MustCompile(`^arn:aws[a-z-]*:secretsmanager:([a-z0-9-]+):[0-9]{12}:secret:[\w/+=.@-]+-[A-Za-z0-9]{6}$`),
		"a secret's full ARN, which ends in a hyphen and six random characters",
	}
	policyARN = arnKind{
		regexp.MustCompile(`^arn:aws[a-z-]*:iam:():(?:[0-9]{12}|aws):policy/[\w/+=,.@-]+$`),
		"a policy's ARN, such as arn:aws:iam::ACCOUNT:policy/NAME",
	}
)

// arn checks an ARN, and that it is in the stack's region if both have one.
func (v validator) arn(key, value string, kind arnKind, region string) {
	switch parts := kind.pattern.FindStringSubmatch(value); {
	case parts == nil:
		v.refuse(key, value, kind.want)
	case region != "" && parts[1] != "" && parts[1] != region:
		v.errorf(key, "%s is in %s, but the stack is in %s; name one in the stack's region", key, parts[1], region)
	}
}

func (v validator) optionalARN(key, value string, kind arnKind, region string) {
	if value != "" {
		v.arn(key, value, kind, region)
	}
}

// These are the characters that S3, RDS and IAM all accept in a tag.
var tagPattern = regexp.MustCompile(`^[\p{L}\p{N} _.:/=+@-]+$`)

func validateTags(v validator, tags map[string]string) {
	const most = 40 // of AWS's 50, as CloudFormation and CDK add their own
	if len(tags) > most {
		v.errorf("tags", "tags has %d entries; keep at most %d", len(tags), most)
	}
	v = v.in("tags")
	valid := func(text string, longest int) bool {
		return tagPattern.MatchString(text) && utf8.RuneCountInString(text) <= longest
	}
	seen := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		folded := strings.ToLower(key)
		switch {
		case !valid(key, 128):
			v.errorf(key, "the tag %q must have a name of 1 to 128 letters, digits, spaces and _ . : / = + - @", key)
		case !valid(tags[key], 256):
			v.errorf(key, "the tag %s is %q; it must be 1 to 256 letters, digits, spaces and _ . : / = + - @", key, tags[key])
		case strings.HasPrefix(folded, "aws:"), strings.HasPrefix(folded, "rds:"):
			v.errorf(key, "AWS reserves the prefix %s; rename the tag %s", key[:4], key)
		case seen[folded] != "":
			v.errorf(key, "the tags %s and %s differ only in case, which IAM refuses; remove one", seen[folded], key)
		}
		seen[folded] = key
	}
}
