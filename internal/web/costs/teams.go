package costs

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/chargeback"
	"github.com/snowgauge/snowgauge/internal/cost/explain"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/team"
	"github.com/snowgauge/snowgauge/internal/web"
)

// fillTeams shows the bill by team, or one team's share of it.
func (r *request) fillTeams(ctx context.Context, p *page) error {
	r.sayAge(p, r.completeness)
	if r.completeness.Days == 0 {
		return nil
	}
	var s chargeback.Statement
	var answer explain.Answer
	reads, ctx := errgroup.WithContext(ctx) // at once, since each reads all the work of a month
	reads.Go(func() (err error) {
		s, err = r.account.Chargeback.Statement(ctx, r.unit().periodOf(r.period.From))
		return err
	})
	if r.link.Team != "" {
		reads.Go(func() (err error) {
			answer, err = r.ask(ctx)
			return err
		})
	}
	if err := reads.Wait(); err != nil {
		return err
	}
	p.sayStatement(s)
	file := s.Only(r.link.Team).Table()
	s = s.Hundredths()
	if r.unit() == months {
		p.Charts = []plot{r.teamPlot(s)}
	}
	if r.link.Team != "" {
		r.fillTeam(p, s, answer)
		p.Tables[0].file = &file
		return nil
	}
	p.Tiles = []tile{billTile("Billed", s.Currency, s.Teams...)}
	if unassigned := s.ShareOf(team.Unassigned); s.BilledCredits > 0 {
		p.Tiles = append(p.Tiles, tile{
			Title: "Unassigned", Figure: cost.Share(unassigned.Credits, s.BilledCredits), Href: r.toTeam(cost.TeamsPage, team.Unassigned),
			Lines: []string{creditsAndMoney(figure(unassigned.Credits)+" credits", orZero(unassigned.Money), s.Currency)},
		})
	}
	p.Tiles = slices.Concat(p.Tiles, r.budgetsTile(), r.savingsTile(r.advice()))
	p.Tables = append([]*table{r.teamTable(s)}, r.unclaimedTable(s)...)
	p.Tables[0].file = &file
	if len(r.account.Teams) == 1 {
		p.Notices = append(p.Notices, notice{Level: fine, Title: "The config has no teams.", Detail: "Add some under teams, and the past is divided among them too."})
	}
	return nil
}

// sayStatement has at the top why nobody should be billed by it yet.
func (p *page) sayStatement(s chargeback.Statement) {
	var gaps []string
	for _, note := range s.Notes {
		if gap, isGap := strings.CutPrefix(note, "Incomplete: "); isGap {
			gaps = append(gaps, strings.TrimSuffix(gap, "."))
		} else {
			p.Notes = append(p.Notes, note)
		}
	}
	if s.IsComplete {
		p.Notes = append(p.Notes, "Snowflake will report no more.")
	} else {
		p.Notices = append(p.Notices, notice{Level: near, Title: "Incomplete:", Detail: strings.Join(gaps, "; ") + "."})
	}
}

func orZero(money *float64) float64 {
	if money == nil {
		return 0
	}
	return *money
}

// billTile is for some teams' shares together.
func billTile(title, currency string, teams ...chargeback.Team) tile {
	var sum amount
	storage := ""
	for _, t := range teams {
		sum.add(amount{Credits: t.Credits, Money: orZero(t.Money)})
		if slices.ContainsFunc(t.Lines, func(l chargeback.Line) bool { return l.Kind == chargeback.KindStorage && l.Money != nil }) {
			storage = " with storage"
		}
	}
	return tile{Title: title, Figure: figure(sum.Credits), Lines: []string{creditsAndMoney("credits", sum.Money, currency) + storage}}
}

func (r *request) teamTable(s chargeback.Statement) *table {
	var rows []row
	for _, t := range s.Teams {
		line := row{Name: t.Name, Href: r.toTeam(cost.TeamsPage, t.Name), IsRest: t.Name == team.Unassigned}
		line.amount = amount{t.Credits, orZero(t.Money), slices.ContainsFunc(t.Lines, func(l chargeback.Line) bool { return l.IsEstimated })}
		line.Detail, line.Level = budgetWords(r.budget(t.Name))
		rows = append(rows, line)
	}
	t := r.newTable("teams", "Teams", "Team", rows)
	t.limit, t.isExact = 0, true // the config bounds them, and this is the one way to each
	return t
}

func (r *request) unclaimedTable(s chargeback.Statement) []*table {
	var rows []row
	for _, u := range s.Unclaimed {
		if !u.IsPersonal && public(u.Name) == u.Name {
			rows = append(rows, row{Name: u.Name, Tag: u.Kind, Code: u.Claim, amount: amount{Credits: u.Credits, Money: orZero(u.Money)}, cells: []any{u.Kind, u.Claim}})
		}
	}
	if len(s.Unclaimed) == 0 {
		return nil
	}
	rest, unassigned := row{Name: "(the rest)", Detail: "Smaller items, and what no line can claim.", IsRest: true}, s.ShareOf(team.Unassigned)
	if hidden := len(s.Unclaimed) - len(rows); hidden > 0 {
		rest.Detail += ` "snowgauge chargeback" lists ` + web.Number(hidden) + " more, of people."
	}
	listed := sumOf(rows)
	rest.Credits, rest.Money = unassigned.Credits-listed.Credits, orZero(unassigned.Money)-listed.Money
	// Each item is rounded by itself, which alone may leave a little.
	if slack := 2 * least * float64(len(rows)); max(rest.Credits, rest.Money) >= slack || len(rows) < len(s.Unclaimed) {
		rows = append(rows, rest)
	}
	t := r.newTable("unassigned", "Largest unassigned", "Item", rows)
	t.columns, t.Note = []string{"kind", "claim"}, "To claim an item, add its line to a team in the config. That divides the past anew too."
	return []*table{t}
}

func (r *request) fillTeam(p *page, s chargeback.Statement, answer explain.Answer) {
	own := s.ShareOf(r.link.Team)
	causes := r.billedCauses(own, answer)
	bill := billTile("Its share of the bill", s.Currency, own)
	if s.BilledCredits > 0 {
		bill.Lines = append(bill.Lines, cost.Share(own.Credits, s.BilledCredits)+" of the account's credits")
	}
	p.Tiles = append([]tile{bill}, r.budgetTile()...)
	if r.unit() == days {
		usual := r.usualTile("Against the usual", row{amount: amount{Credits: answer.Credits}, Usual: answer.UsualCredits})
		if answer.UsualCredits != nil {
			usual.Lines = slices.Insert(usual.Lines, 0, figure(answer.Credits)+" for its own work and warehouses")
		}
		p.Tiles = append(p.Tiles, usual)
	}
	advice := r.advice()
	p.Tiles = slices.Concat(p.Tiles, causeTile(causes), r.savingsTile(advice))
	p.Tables, p.Steps = []*table{r.lineTable(own), causes}, r.steps(advice)
	if own.Name == team.Unassigned {
		p.Tables = append(p.Tables, r.unclaimedTable(s)...)
	}
}

// billedCauses add up to a team's bill without its storage. So the idle credits are the bill's, which shares those of a
// warehouse that no team owns.
func (r *request) billedCauses(own chargeback.Team, answer explain.Answer) *table {
	var billed, idle amount
	for _, l := range own.Lines {
		line := amount{Credits: l.Credits, Money: orZero(l.Money)}
		if l.Kind != chargeback.KindStorage {
			billed.add(line)
		}
		if l.Kind == chargeback.KindIdle {
			idle.add(line)
		}
	}
	rounding := 2 * least * float64(len(own.Lines))
	if math.Abs(idle.Credits-answer.IdleCredits) > rounding {
		answer.UsualIdleCredits = nil
	}
	answer.IdleCredits, answer.IdleMoney = idle.Credits, idle.Money
	answer.Unmetered = nil // the bill does not have it yet
	t := r.causeTable(answer)
	if rest := billed.Credits - sumOf(t.rows).Credits; rest >= least || rest < -rounding {
		t.rows = withRest(t.rows, billed, row{Name: "(the rest)", Detail: "Its share of cloud services, and what has no known cause."})
	}
	t.isExact, t.Note = !slices.ContainsFunc(own.Lines, func(l chargeback.Line) bool { return l.IsEstimated }), "Storage is only in the lines of its bill."
	return t
}

func (r *request) lineTable(own chargeback.Team) *table {
	var rows []row
	for _, l := range own.Lines {
		line := row{Name: l.Name, Tag: strings.ReplaceAll(l.Kind, "_", " "), amount: amount{l.Credits, orZero(l.Money), l.IsEstimated}}
		switch l.Kind {
		case chargeback.KindQueries, chargeback.KindIdle:
			if l.Name != snowflake.CloudServicesOnly {
				line.Href = r.toWarehouse(l.Name)
			}
		case chargeback.KindService:
			line.Href = r.toService(l.Name)
		case chargeback.KindCloudServices:
			line.Name, line.Tag, line.IsRest = "(cloud services)", "", true
		case chargeback.KindStorage:
			line.IsMoneyOnly, line.IsUnpriced, line.Detail = true, l.Money == nil, cost.Credits(l.TerabyteMonths)+" terabyte-months"
		case chargeback.KindOther:
			line.Tag = "unknown"
		}
		rows = append(rows, line)
	}
	return r.newTable("lines", "Lines of its bill", "Line", rows)
}

// teamPlot has the days of the page's team, or of all.
func (r *request) teamPlot(s chargeback.Statement) plot {
	byDate := map[time.Time]drawnDay{}
	for _, day := range s.ByDay {
		drawn := drawnDay{isKnown: true}
		for name, credits := range day.Credits {
			if r.link.Team == "" || name == r.link.Team {
				drawn.amount.add(amount{Credits: credits, Money: day.Money[name]})
			}
		}
		byDate[day.Date] = drawn
	}
	p := r.plotDays(r.period, func(date time.Time) drawnDay { return byDate[date] })
	if s.Currency != "" {
		p.Table.Note = "The money is that of the credits, without storage."
	}
	return p
}
