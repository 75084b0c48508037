#include "prof/query/queries.h"
#include "prof/query/series.h"

static struct value estimate(bool known, double amount)
{
    return value_if(known, value_real(UNIT_ESTIMATED_REAL, amount));
}

static double seconds(uint64_t ticks)
{
    return (double)ticks / TICKS_PER_SECOND;
}

static void put_charge(struct table *table, const struct profile *profile, bool known, double microcoulombs,
                       uint64_t ticks)
{
    double volts = profile->run.battery_millivolts / 1000.0;
    table_put(table, "current_ma", "Current, mA",
              estimate(known && ticks, ticks ? microcoulombs / 1000 / seconds(ticks) : 0));
    table_put(table, "charge_uc", "Charge, uC", estimate(known, microcoulombs));
    table_put(table, "energy_uj", "Energy, uJ", estimate(known && volts > 0, microcoulombs * volts));
}

static double charge_of(const struct profile_power_state *state)
{
    return (double)state->nanoamps / 1000 * seconds(state->ticks);
}

/* A total that left out a mode would pass for the whole, so there is none unless every mode has a current. */
static bool add_totals(const struct view *view, struct answer *answer)
{
    const struct profile *profile = view->profile;
    size_t states = 0;
    size_t priced = 0;
    double charge = 0;
    for (size_t i = 0; i < profile->power_states.count; i++) {
        const struct profile_power_state *state = &profile->power_states.items[i];
        states += state->core == 0;
        if (state->nanoamps >= 0) {
            priced++;
            charge += charge_of(state);
        }
    }
    bool known = priced && priced >= states;
    struct table *facts = answer_facts(answer, "Whole run");
    table_put(facts, "time_ns", "Time", value_time(profile->run.total.ticks));
    put_charge(facts, profile, known, charge, profile->run.total.ticks);
    if (!known)
        answer_note(answer,
                    priced ? "The board file gives no current for some modes, so there is no total charge."
                           : "For charge and energy, give the currents in a board file; none are built in.");
    return known;
}

static void add_states(const struct view *view, struct answer *answer)
{
    static const char *const modes[] = {"run", "sleep", "deep-sleep", "standby", "deep-standby"};
    const struct profile *profile = view->profile;
    struct table *table = answer_table(answer, "states", "Power states of the whole run, estimated");
    for (size_t i = 0; i < profile->power_states.count; i++) {
        const struct profile_power_state *state = &profile->power_states.items[i];
        if (optional_or(view->request->core, state->core) != state->core)
            continue;
        table_row(table);
        table_put(table, "core", profile->run.core_count > 1 ? "Core" : NULL, value_count(state->core));
        table_put(table, "mode", "Mode", value_text(modes[state->mode]));
        table_put(table, "hz", "Clock", value_of(UNIT_HERTZ, state->hz));
        table_put(table, "time_ns", "Time", value_time(state->ticks));
        table_put(table, "percent", "%", value_share(state->ticks, profile->run.total.ticks));
        put_charge(table, profile, state->nanoamps >= 0, charge_of(state), state->ticks);
    }
}

static void add_over_time(const struct view *view, struct answer *answer, bool priced)
{
    struct series charge = series_of(view->profile, SERIES_CHARGE_NC, 0);
    struct series clock =
        series_of(view->profile, SERIES_CLOCK_HZ, (uint32_t)optional_or(view->request->core, 0));
    struct table *table = answer_table(answer, "over_time", "Over time, estimated");
    size_t buckets = optional_or(view->request->buckets, 1);
    for (size_t i = 0; i < buckets; i++) {
        struct span span = view_bucket(view, i, buckets);
        double nanocoulombs =
            series_between(charge, span.start_ticks + span.ticks) - series_between(charge, span.start_ticks);
        table_row(table);
        table_put(table, "start_ns", "From", value_time(span.start_ticks));
        table_put(table, "time_ns", "For", value_time(span.ticks));
        table_put(table, "peak_hz", "Top clock",
                  value_if(clock.count, value_signed(UNIT_HERTZ, series_peak(clock, span))));
        put_charge(table, view->profile, priced, nanocoulombs / 1000, span.ticks);
    }
    answer_note(answer, "Figures over time are interpolated between samples.");
}

bool query_power(const struct view *view, struct answer *answer, struct error *error)
{
    (void)error;
    bool over_time = view->interval || view->request->buckets.given;
    describe_view(view, answer, over_time ? FROM_SERIES : FROM_TOTALS);
    bool priced = add_totals(view, answer);
    add_states(view, answer);
    if (over_time)
        add_over_time(view, answer, priced);
    return true;
}
