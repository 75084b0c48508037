/* An I2C master on a bus where no address is acknowledged. The IIC and the I3C have the same logic, with
 * their bits in different places. */
#pragma once

#include "emu/ra8/peripherals/shifting.h"

struct i2c_bit {
    uint16_t offset;
    uint32_t mask;
};

struct i2c_layout {
    struct i2c_bit start_request, stop_request, bus_busy, bus_free, master;
    struct i2c_bit started, stopped, refused, sent, room;
    struct i2c_bit sent_enable, room_enable;
    uint16_t
        condition_enables; /* the register that enables `started`, `stopped` and `refused`, bit for bit */
    uint16_t data;
    uint8_t room_event, sent_event, condition_event;
};

struct empty_i2c {
    struct activity step;
    enum { I2C_STARTING, I2C_SENDING, I2C_STOPPING } doing;
    bool addressed;
};

void empty_i2c_advance(struct peripheral *self, const struct i2c_layout *layout, struct empty_i2c *bus,
                       uint64_t bit_ticks);
void empty_i2c_write(struct peripheral *self, const struct i2c_layout *layout, struct empty_i2c *bus,
                     uint64_t bit_ticks, const struct register_write *write);
void empty_i2c_reset(struct peripheral *self, const struct i2c_layout *layout, struct empty_i2c *bus);
