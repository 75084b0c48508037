/* The first generation's 12-bit converter: single, continuous and group scans, started by software or the
 * ELC. */
#include "emu/ra8/peripherals/divider.h"
#include "emu/ra8/peripherals/peripherals.h"

enum {
    ADCSR = 0x00,
    ADREF = 0x02,
    ADANSA = 0x04,
    ADADS = 0x08,
    ADADC = 0x0C,
    ADCER = 0x0E,
    ADSTRGR = 0x10,
    ADEXICR = 0x12,
    ADANSB = 0x14,
    ADTSDR = 0x1A,
    ADOCDR = 0x1C,
    ADDR = 0x20,
    ADSSTRL = 0xDD,
    ADSSTR = 0xE0
};

enum {
    GROUP_B_INTERRUPT = BIT(6),
    TRIGGER_ENABLE = BIT(9),
    CONTINUOUS = BIT(14),
    ADST = BIT(15),
    AVERAGE = BIT(7),
    LEFT_ALIGNED = BIT(15)
};
enum { CHANNELS = 29, CONVERSION_STATES = 13, REFERENCE_MICROVOLTS = 3300000, NO_TRIGGER = 0x3F };
enum group { GROUP_A, GROUP_B };

struct adc {
    struct divider scans;
    enum group group;
    bool fresh; /* a scan has ended since anything changed, so later ones give the same results */
};

static const struct register_spec registers[] = {
    HALF("ADCSR", ADCSR),
    BYTE("ADREF", ADREF, .clear_by_zero = BIT(0), .fixed = 0xFE),
    HALF("ADANSA", ADANSA, .count = 2),
    HALF("ADADS", ADADS, .count = 2),
    BYTE("ADADC", ADADC),
    HALF("ADCER", ADCER),
    HALF("ADSTRGR", ADSTRGR),
    HALF("ADEXICR", ADEXICR),
    HALF("ADANSB", ADANSB, .count = 2),
    HALF("ADTSDR", ADTSDR, .fixed = ALL_BITS),
    HALF("ADOCDR", ADOCDR, .fixed = ALL_BITS),
    HALF("ADDR", ADDR, .count = CHANNELS, .fixed = ALL_BITS),
    BYTE("ADSSTRL", ADSSTRL, .reset = 11),
    BYTE("ADSSTR", ADSSTR, .count = 16, .reset = 11),
    END_OF_REGISTERS,
};

uint32_t adc_reading(uint32_t microvolts, unsigned bits)
{
    return (uint32_t)earlier(((uint64_t)microvolts << bits) / REFERENCE_MICROVOLTS, BIT(bits) - 1);
}

static uint32_t channels_of(const struct peripheral *self, enum group group)
{
    return field(get32(self, group == GROUP_A ? ADANSA : ADANSB), 0, CHANNELS);
}

static unsigned samples_of(const struct peripheral *self, unsigned channel)
{
    unsigned code = get8(self, ADADC) & 7;
    return !(get32(self, ADADS) & BIT(channel)) ? 1 : code == 5 ? 16 : code + 1;
}

static void store_result(struct peripheral *self, uint32_t offset, uint32_t microvolts, unsigned samples)
{
    unsigned bits = 12 - 2 * field(get16(self, ADCER), 1, 2), spare = samples > 4 ? 0 : samples > 1 ? 2 : 4;
    uint32_t result = adc_reading(microvolts, bits) * (get8(self, ADADC) & AVERAGE ? 1 : samples);
    put16(self, offset,
          get16(self, ADCER) & LEFT_ALIGNED
              ? result << (12 - bits + (get8(self, ADADC) & AVERAGE ? 4 : spare))
              : result);
}

static void advance(struct peripheral *self)
{
    struct adc *adc = self->state;
    if (!divider_take(&adc->scans, now(self)))
        return;
    for (uint32_t left = channels_of(self, adc->group); left; left &= left - 1) {
        unsigned channel = (unsigned)__builtin_ctz(left);
        store_result(self, ADDR + 2 * channel, self->chip->analog_microvolts[channel],
                     samples_of(self, channel));
    }
    if (get16(self, ADEXICR) & BIT(8 + 2 * adc->group))
        store_result(self, ADTSDR, TEMPERATURE_SENSOR_MICROVOLTS, 1);
    if (get16(self, ADEXICR) & BIT(9 + 2 * adc->group))
        store_result(self, ADOCDR, INTERNAL_REFERENCE_MICROVOLTS, 1);
    put8(self, ADREF, 1);
    adc->fresh = true;
    if (!(get16(self, ADCSR) & CONTINUOUS)) {
        put_flags(self, ADCSR, ADST, false);
        divider_set(&adc->scans, now(self), 0);
    }
    if (adc->group == GROUP_A || get16(self, ADCSR) & GROUP_B_INTERRUPT)
        peripheral_raise(self, adc->group);
}

static uint64_t plan(struct peripheral *self)
{
    struct adc *adc = self->state;
    uint64_t states = CONVERSION_STATES;
    for (uint32_t left = get16(self, ADCSR) & ADST ? channels_of(self, adc->group) : 0; left;
         left &= left - 1) {
        unsigned channel = (unsigned)__builtin_ctz(left);
        states += (get8(self, channel < 16 ? ADSSTR + channel : ADSSTRL) + CONVERSION_STATES) *
                  samples_of(self, channel);
    }
    divider_set(&adc->scans, now(self),
                get16(self, ADCSR) & ADST ? states * peripheral_period(self, CLOCK_PCLKC) : 0);
    adc->fresh = false;
    return peripheral_heard(self, adc->group) ? divider_time(&adc->scans, 1) : TICKS_NEVER;
}

static void read(struct peripheral *self, struct bus_access *access)
{
    const struct adc *adc = self->state;
    if (!adc->fresh)
        access->steady_until = divider_time(&adc->scans, 1);
}

void adc_link(struct peripheral *self, unsigned link)
{
    struct adc *adc = self->state;
    advance(self);
    /* Trigger sources 9, 10 and 11 are the first link, the second, and both. */
    for (unsigned group = GROUP_A; group <= GROUP_B; group++) {
        unsigned source = field(get16(self, ADSTRGR), group == GROUP_A ? 8 : 0, 6);
        if ((get16(self, ADCSR) & (TRIGGER_ENABLE | ADST)) == TRIGGER_ENABLE && source != NO_TRIGGER &&
            source & BIT(link)) {
            adc->group = group;
            put_flags(self, ADCSR, ADST, true);
        }
    }
    peripheral_plan(self);
}

static void write(struct peripheral *self, const struct register_write *write)
{
    struct adc *adc = self->state;
    if (written(write, ADCSR) & ~write->before & ADST)
        adc->group = GROUP_A;
}

static void reset(struct peripheral *self)
{
    self->chip->adc[self->unit] = self;
}

const struct peripheral_type adc_type = {
    .fidelity = FIDELITY_MODELLED,
    .size = 0x200,
    .registers = registers,
    .events = "SCAN_END SCAN_END_B WINDOW_A WINDOW_B COMPARE_MATCH COMPARE_MISMATCH",
    .state_size = sizeof(struct adc),
    .reset = reset,
    .advance = advance,
    .read = read,
    .write = write,
    .plan = plan,
};
