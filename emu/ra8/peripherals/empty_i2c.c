#include "emu/ra8/peripherals/empty_i2c.h"

static uint32_t bits_at(const struct peripheral *self, uint32_t offset)
{
    return get32(self, offset) >> offset % 4 * 8;
}

static bool is_set(const struct peripheral *self, struct i2c_bit bit)
{
    return bits_at(self, bit.offset) & bit.mask;
}

static void set(struct peripheral *self, struct i2c_bit bit, bool value)
{
    put_flags(self, bit.offset, bit.mask, value);
}

static void set_owned(struct peripheral *self, const struct i2c_layout *layout, bool owned)
{
    set(self, layout->bus_busy, owned);
    set(self, layout->bus_free, !owned);
    set(self, layout->master, owned);
    set(self, layout->room, owned);
    set(self, layout->sent, false);
}

static void update(struct peripheral *self, const struct i2c_layout *layout, struct empty_i2c *bus,
                   uint64_t time, uint64_t bit_ticks)
{
    if (!bus->step.busy && (is_set(self, layout->start_request) || is_set(self, layout->stop_request))) {
        bus->doing = is_set(self, layout->stop_request) ? I2C_STOPPING : I2C_STARTING;
        activity_begin(&bus->step, time, bit_ticks);
    }
    uint32_t conditions = layout->started.mask | layout->stopped.mask | layout->refused.mask;
    peripheral_signal(self, layout->room_event,
                      is_set(self, layout->room) && is_set(self, layout->room_enable));
    peripheral_hold(self, layout->sent_event,
                    is_set(self, layout->sent) && is_set(self, layout->sent_enable));
    peripheral_hold(self, layout->condition_event,
                    bits_at(self, layout->started.offset) & bits_at(self, layout->condition_enables) &
                        conditions);
}

void empty_i2c_advance(struct peripheral *self, const struct i2c_layout *layout, struct empty_i2c *bus,
                       uint64_t bit_ticks)
{
    while (activity_finish(&bus->step, now(self))) {
        if (bus->doing == I2C_SENDING) {
            set(self, layout->refused, true);
            set(self, layout->sent, is_set(self, layout->room));
        } else {
            bool starting = bus->doing == I2C_STARTING;
            set(self, starting ? layout->start_request : layout->stop_request, false);
            set(self, starting ? layout->started : layout->stopped, true);
            set_owned(self, layout, starting);
            peripheral_signal(self, layout->room_event, false);
            bus->addressed = false;
        }
        update(self, layout, bus, bus->step.until, bit_ticks);
    }
}

void empty_i2c_write(struct peripheral *self, const struct i2c_layout *layout, struct empty_i2c *bus,
                     uint64_t bit_ticks, const struct register_write *write)
{
    enum { BITS_PER_FRAME = 9 };
    if (writes(write, layout->data) && is_set(self, layout->master)) {
        /* The address leaves at once. What follows it waits for an acknowledgement that never comes. */
        peripheral_signal(self, layout->room_event, false);
        set(self, layout->room, !bus->addressed);
        set(self, layout->sent, false);
        if (!bus->addressed && !bus->step.busy) {
            bus->doing = I2C_SENDING;
            activity_begin(&bus->step, now(self), BITS_PER_FRAME * bit_ticks);
        }
        bus->addressed = true;
    }
    update(self, layout, bus, now(self), bit_ticks);
}

void empty_i2c_reset(struct peripheral *self, const struct i2c_layout *layout, struct empty_i2c *bus)
{
    const struct i2c_bit flags[] = {layout->start_request, layout->stop_request, layout->started,
                                    layout->stopped, layout->refused};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        set(self, flags[i], false);
    set_owned(self, layout, false);
    *bus = (struct empty_i2c){0};
}
