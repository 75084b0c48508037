/* The second generation's 16-bit converter: scan groups of virtual channels, started by software or the ELC.
 * A conversion and a calibration take fixed, estimated times. */
#include "emu/ra8/peripherals/divider.h"
#include "emu/ra8/peripherals/peripherals.h"
#include "emu/ra8/peripherals/shifting.h"

enum {
    ADCLKENR = 0x000,
    ADCLKSR = 0x004,
    ADCALINTCR = 0x028,
    ADMDR = 0x040,
    ADSGER = 0x048,
    ADSGCR = 0x04C,
    ADINTCR = 0x05C,
    ADTRGELC = 0x0C4,
    ADCHCR = 0x600,
    ADDOPCRC = 0x60C,
    ADCALSTR = 0xC00,
    ADTRGENR = 0xC08,
    ADSYSTR = 0xC10,
    ADSTR = 0xC20,
    ADSTOPR = 0xC60,
    ADSR = 0xC80,
    ADGRSR = 0xC84,
    ADCALENDSR = 0xC98,
    ADCALENDSCR = 0xC9C,
    ADSCANENDSR = 0xD50,
    ADSCANENDSCR = 0xD54,
    ADDR = 0x2000,
    ADEXDR = 0x2180
};

enum {
    UNITS = 2,
    GROUPS = 9,
    VIRTUAL_CHANNELS = 33,
    STRIDE = 0x10,
    TEMPERATURE_CHANNEL = 100,
    REFERENCE_CHANNEL = 101
};
enum {
    CONVERSION_NS = 500,
    CALIBRATION_US = 100,
    FIRST_CALIBRATION_EVENT = 25,
    CALIBRATION_EVENT_STRIDE = 8
};

struct adc_b {
    struct divider scans[GROUPS];
    struct activity calibrations[UNITS];
    uint32_t unscanned; /* groups with no scan since anything changed; later scans change nothing */
};

#define STATUS(name, at, ...) WORD(name, at, .fixed = ALL_BITS, __VA_ARGS__)

static const struct register_spec registers[] = {
    WORD("ADCLKENR", ADCLKENR),
    STATUS("ADCLKSR", ADCLKSR),
    WORD("ADCALINTCR", ADCALINTCR),
    WORD("ADMDR", ADMDR),
    WORD("ADSGER", ADSGER),
    WORD("ADSGCR", ADSGCR, .count = 3),
    WORD("ADINTCR", ADINTCR),
    WORD("ADTRGELC", ADTRGELC, .count = GROUPS, .stride = STRIDE),
    WORD("ADCHCR", ADCHCR, .count = VIRTUAL_CHANNELS, .stride = STRIDE),
    WORD("ADDOPCRC", ADDOPCRC, .count = VIRTUAL_CHANNELS, .stride = STRIDE),
    STATUS("ADCALSTR", ADCALSTR),
    WORD("ADTRGENR", ADTRGENR),
    STATUS("ADSYSTR", ADSYSTR),
    STATUS("ADSTR", ADSTR, .count = GROUPS),
    STATUS("ADSTOPR", ADSTOPR),
    STATUS("ADSR", ADSR),
    STATUS("ADGRSR", ADGRSR),
    STATUS("ADCALENDSR", ADCALENDSR),
    STATUS("ADCALENDSCR", ADCALENDSCR),
    STATUS("ADFIFOSR", 0xCD0, .count = 5, .reset = 0x80008),
    STATUS("ADSCANENDSR", ADSCANENDSR),
    STATUS("ADSCANENDSCR", ADSCANENDSCR),
    STATUS("ADDR", ADDR, .count = ANALOG_CHANNELS),
    STATUS("ADEXDR", ADEXDR, .count = 32),
    END_OF_REGISTERS,
};

static const struct handshake handshakes[] = {
    {FOLLOWS, ADCLKENR, 1, ADCLKSR, 1},
    {CLEARS, ADCALENDSCR, ALL_BITS, ADCALENDSR, 0},
    {CLEARS, ADSCANENDSCR, ALL_BITS, ADSCANENDSR, 0},
    END_OF_HANDSHAKES,
};

static unsigned unit_of(const struct peripheral *self, unsigned group)
{
    return get8(self, ADSGCR + group) & 1;
}

static bool in_group(const struct peripheral *self, unsigned channel, unsigned group)
{
    return field(get32(self, ADCHCR + channel * STRIDE), 0, 5) == group + 1;
}

static void convert(struct peripheral *self, unsigned virtual_channel)
{
    unsigned channel = field(get32(self, ADCHCR + virtual_channel * STRIDE), 8, 7);
    unsigned bits = 16 - 2 * field(get32(self, ADDOPCRC + virtual_channel * STRIDE), 16, 2);
    uint32_t microvolts = channel < ANALOG_CHANNELS        ? self->chip->analog_microvolts[channel]
                          : channel == TEMPERATURE_CHANNEL ? TEMPERATURE_SENSOR_MICROVOLTS
                          : channel == REFERENCE_CHANNEL   ? INTERNAL_REFERENCE_MICROVOLTS
                                                           : 0;
    put32(self, ADDR + 4 * channel, adc_reading(microvolts, bits));
}

static void update_status(struct peripheral *self)
{
    const struct adc_b *adc = self->state;
    uint32_t units = adc->calibrations[0].busy * 0x10001U | adc->calibrations[1].busy * 0x20002U;
    for (unsigned group = 0; group < GROUPS; group++) {
        put_flags(self, ADGRSR, BIT(group), adc->scans[group].period);
        units |= adc->scans[group].period ? BIT(unit_of(self, group)) : 0;
    }
    put32(self, ADSR, units);
}

static void finish_scan(struct peripheral *self, unsigned group)
{
    enum { CONTINUOUS_MODES = BIT(1) | BIT(5) | BIT(9) | BIT(10) };
    struct adc_b *adc = self->state;
    for (unsigned channel = 0; channel < VIRTUAL_CHANNELS; channel++)
        if (in_group(self, channel, group))
            convert(self, channel);
    adc->unscanned &= ~BIT(group);
    put_flags(self, ADSCANENDSR, BIT(group), true);
    if (!(CONTINUOUS_MODES & BIT(get8(self, ADMDR + unit_of(self, group)) & 15)))
        divider_set(&adc->scans[group], now(self), 0);
    if (get32(self, ADINTCR) & BIT(group))
        peripheral_raise(self, group);
}

static void advance(struct peripheral *self)
{
    struct adc_b *adc = self->state;
    if (!get32(self, ADSR))
        return;
    for (unsigned group = 0; group < GROUPS; group++)
        if (divider_take(&adc->scans[group], now(self)))
            finish_scan(self, group);
    for (unsigned unit = 0; unit < UNITS; unit++) {
        if (activity_finish(&adc->calibrations[unit], now(self))) {
            put_flags(self, ADCALENDSR, BIT(unit), true);
            if (get32(self, ADCALINTCR) & (BIT(unit) | BIT(16 + unit)))
                peripheral_raise(self, FIRST_CALIBRATION_EVENT + unit * CALIBRATION_EVENT_STRIDE);
        }
    }
    update_status(self);
}

static uint64_t next_scan_end(const struct adc_b *adc, uint32_t groups)
{
    uint64_t next = TICKS_NEVER;
    for (unsigned group = 0; group < GROUPS; group++)
        if (groups & BIT(group))
            next = earlier(next, divider_time(&adc->scans[group], 1));
    return next;
}

static uint64_t plan(struct peripheral *self)
{
    struct adc_b *adc = self->state;
    uint32_t heard = 0;
    for (unsigned group = 0; group < GROUPS; group++)
        heard |= peripheral_heard(self, group) << group;
    adc->unscanned = get32(self, ADGRSR);
    return earlier(next_scan_end(adc, heard & get32(self, ADINTCR)),
                   earlier(activity_end(&adc->calibrations[0]), activity_end(&adc->calibrations[1])));
}

static void read(struct peripheral *self, struct bus_access *access)
{
    const struct adc_b *adc = self->state;
    access->steady_until = next_scan_end(adc, adc->unscanned);
}

static void start(struct peripheral *self, uint32_t groups)
{
    struct adc_b *adc = self->state;
    for (unsigned group = 0; group < GROUPS; group++) {
        if (!(groups & get32(self, ADSGER) & BIT(group)))
            continue;
        unsigned conversions = 1;
        for (unsigned channel = 0; channel < VIRTUAL_CHANNELS; channel++)
            conversions += in_group(self, channel, group);
        divider_set(&adc->scans[group], now(self), conversions * TICKS_PER_NS * CONVERSION_NS);
    }
    update_status(self);
}

void adc_b_link(struct peripheral *self, unsigned link)
{
    advance(self);
    for (unsigned group = 0; group < GROUPS; group++)
        if (get32(self, ADTRGELC + group * STRIDE) & BIT(link))
            start(self, get32(self, ADTRGENR) & BIT(group));
    peripheral_plan(self);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    struct adc_b *adc = self->state;
    for (unsigned unit = 0; unit < UNITS; unit++)
        if (field(written(write, ADCALSTR), 8 * unit, 8))
            activity_begin(&adc->calibrations[unit], now(self), CALIBRATION_US * TICKS_PER_US);
    for (unsigned group = 0; group < GROUPS; group++)
        if (written(write, ADSTOPR) & BIT(8 * unit_of(self, group)))
            divider_set(&adc->scans[group], now(self), 0);
    unsigned group = (write->offset - ADSTR) / 4;
    start(self, group < GROUPS ? (write->bits & 1) << group : written(write, ADSYSTR));
}

static void reset(struct peripheral *self)
{
    self->chip->adc[0] = self;
}

const struct peripheral_type adc_b_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x2300,
    .registers = registers,
    .handshakes = handshakes,
    .events = "ADI0 ADI1 ADI2 ADI3 ADI4 ADI5 ADI6 ADI7 ADI8 - - - - - - - - - - - - - - - - CALEND0 - - - - "
              "- - - CALEND1",
    .state_size = sizeof(struct adc_b),
    .reset = reset,
    .advance = advance,
    .read = read,
    .write = write,
    .plan = plan,
};
