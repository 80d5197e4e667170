package report

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/notify/mail"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

const (
	maxMailBytes = 5_000_000
	// maxIntegrationBytes is Snowflake's limit, which is in characters.
	maxIntegrationBytes   = 128_000
	maxIntegrationSubject = 256
)

// deliver tries both ways, even if one fails.
func (r *run) deliver(ctx context.Context, found *result) error {
	// Cutting a mail off could leave it sent but not known to be.
	ctx, cancel := linger(ctx)
	defer cancel()
	note := func(isSent *bool, err error) {
		if *isSent = err == nil; *isSent {
			r.reached.IsComplete = (r.reached.Mailed || len(r.recipients) == 0) && (r.reached.Posted || r.slack == "")
			r.remember(r.reached)
		}
	}
	var mailErr, slackErr error
	if len(r.recipients) > 0 && !r.reached.Mailed {
		mailErr = r.mail(ctx, found)
		if fault, ok := errors.AsType[*mail.Error](mailErr); ok && fault.ReachedSome {
			r.reached.Shortfall, mailErr = fault.Message, nil
		}
		note(&r.reached.Mailed, mailErr)
	}
	if r.slack != "" && !r.reached.Posted {
		slackErr = fault.In(stepSlack, r.post(ctx, found))
		note(&r.reached.Posted, slackErr)
	}
	return fault.Join(mailErr, slackErr)
}

func (r *run) mail(ctx context.Context, found *result) error {
	c, now := r.account, r.account.Clock.Now()
	if integration := c.Config.Integration; integration != nil {
		_, page, err := c.writeLetter(r.definition, found, now, maxIntegrationBytes)
		if err != nil {
			return fault.In(stepIntegration, err)
		}
		return fault.In(stepIntegration, c.withOwnRole(ctx, func(ctx context.Context, session *snowflake.Session) error {
			_, err := session.Exec(ctx, snowflake.Query{
				SQL:   "CALL SYSTEM$SEND_EMAIL(?, ?, ?, ?, 'text/html')",
				Args:  []any{integration.String(), joinAddresses(r.recipients), fmt.Sprintf("%.*s", maxIntegrationSubject, r.subject), page},
				Needs: c.integrationNeeds(),
			})
			return err
		}))
	}
	text, page, err := c.writeLetter(r.definition, found, now, maxMailBytes)
	if err != nil {
		return fault.In(stepSMTP, err)
	}
	id := sha256.Sum256(fmt.Append(nil, c.scope(), r.name, r.slot.UnixNano(), r.recipients))
	message := &mail.Message{ID: fmt.Sprintf("%x", id[:16]), Date: now.In(c.zone()), To: r.recipients, Subject: r.subject, Text: text, HTML: page}
	if found.csv != nil {
		message.CSV = mail.File{Name: fileStem(r.definition, now.In(c.zone())) + ".csv", Content: found.csv}
	}
	return fault.In(stepSMTP, c.SMTP.Send(ctx, message))
}

func (a *Account) integrationNeeds() []string {
	return []string{"USAGE ON INTEGRATION " + a.Config.Integration.String()}
}

func (r *run) post(ctx context.Context, found *result) error {
	table := slack.Table{Title: r.subject, Intro: r.body, Header: found.headings(), Rows: found.texts(slack.MaxTableRows), TotalRows: found.total}
	if file := found.file; file != nil {
		table.Link = &slack.Download{URL: file.url, Label: file.name, Expires: file.expires}
	}
	return r.account.Slack.PostTable(ctx, r.slack, table)
}
