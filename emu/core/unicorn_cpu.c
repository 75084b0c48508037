#include "emu/core/unicorn_cpu.h"

#include "emu/core/machine.h"
#include "emu/system/memory.h"

#include <unicorn/unicorn.h>

/* Unicorn's own version shifts a signed constant into the sign bit, which is undefined. */
#undef UC_CTL
#define UC_CTL(type, count, direction)                                                                       \
    ((uc_control_type)((type) | (count) << 26 | (unsigned)(direction) << 30))

#define HAS_VIRTUAL_TLB (UC_API_MAJOR > 2 || UC_API_MINOR >= 1)
#define TEXT(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

enum { XPSR_THUMB = 1 << 24, TRANSLATION_OVERHEAD = 32, BUFFER_BYTES = 256 << 20 };

const char *machine_unicorn_version(void)
{
    return VERSION_TEXT(UC_API_MAJOR, UC_API_MINOR, UC_API_PATCH);
}

bool unicorn_cpu_handles_memory(void)
{
    return HAS_VIRTUAL_TLB;
}

static int register_id(unsigned number)
{
    return number == REG_SP ? UC_ARM_REG_SP : number == REG_LR ? UC_ARM_REG_LR : UC_ARM_REG_R0 + (int)number;
}

static uint32_t read_id(const struct unicorn_cpu *cpu, int id)
{
    uint32_t value = 0;
    uc_reg_read(cpu->uc, id, &value);
    return value;
}

static void write_id(struct unicorn_cpu *cpu, int id, uint32_t value)
{
    uc_reg_write(cpu->uc, id, &value);
}

uint32_t unicorn_cpu_register(const struct unicorn_cpu *cpu, unsigned number)
{
    return read_id(cpu, register_id(number));
}

void unicorn_cpu_fetch(struct unicorn_cpu *cpu, uint32_t which)
{
    for (uint32_t left = which & 0x7FFF; left; left &= left - 1)
        uc_reg_read(cpu->uc, register_id((unsigned)__builtin_ctz(left)),
                    &cpu->processor->cpu.r[__builtin_ctz(left)]);
    if (which & USES_FLAGS)
        processor_set_apsr(cpu->processor, read_id(cpu, UC_ARM_REG_APSR), true, true);
}

void unicorn_cpu_send(struct unicorn_cpu *cpu, uint32_t which)
{
    for (uint32_t left = which & 0x7FFF; left; left &= left - 1)
        uc_reg_write(cpu->uc, register_id((unsigned)__builtin_ctz(left)),
                     &cpu->processor->cpu.r[__builtin_ctz(left)]);
    if (which & USES_FLAGS)
        write_id(cpu, UC_ARM_REG_XPSR_NZCVQG, (processor_xpsr(cpu->processor) & 0xF80F0000) | XPSR_THUMB);
}

static bool is_mapped(const struct unicorn_cpu *cpu, const struct bus_memory *memory)
{
    for (size_t i = 0; memory && i < cpu->mapped.count; i++)
        if (cpu->mapped.items[i] == memory->base)
            return true;
    return false;
}

/* Memories are mapped as they are needed, because each mapping takes time. */
static bool map(struct unicorn_cpu *cpu, uint32_t address)
{
    const struct processor *p = cpu->processor;
    const struct bus_memory *memory = bus_memory_at(p->bus, p->number, address);
    if (!memory || is_mapped(cpu, memory))
        return memory != NULL;
    if (uc_mem_map_ptr(cpu->uc, memory->base, memory->size, UC_PROT_ALL,
                       bus_page(p->bus, p->number, memory->base).bytes))
        return false;
    *ARRAY_PUSH(cpu->mapped) = memory->base;
    return true;
}

#if HAS_VIRTUAL_TLB
static bool fill_tlb(uc_engine *uc, uint64_t page, uc_mem_type type, uc_tlb_entry *entry, void *data)
{
    (void)uc;
    struct unicorn_cpu *cpu = data;
    struct processor *p = cpu->processor;
    struct page_rights rights = {0};
    if (is_mapped(cpu, bus_memory_at(p->bus, p->number, (uint32_t)page)))
        rights = memory_page_rights(p, (uint32_t)page);
    /* Stores are slow on a page that may execute, so no page has both rights. */
    bool writable = rights.writable && type != UC_MEM_FETCH;
    entry->paddr = page;
    entry->perms = (rights.readable ? UC_PROT_READ : 0) | (writable ? UC_PROT_WRITE : UC_PROT_EXEC);
    if (type == UC_MEM_FETCH)
        return rights.bytes != NULL;
    /* Before this hook, Unicorn restores the instruction's IT state, which would leak into the next block. */
    write_id(cpu, UC_ARM_REG_EPSR, XPSR_THUMB);
    cpu->access_refused = !(type == UC_MEM_WRITE ? rights.writable : rights.readable);
    cpu->refused_page = (uint32_t)page;
    return !cpu->access_refused;
}
#endif

static void on_translation(uc_engine *uc, uc_tb *block, uc_tb *previous, void *data)
{
    (void)uc, (void)previous;
    struct unicorn_cpu *cpu = data;
    cpu->translated_bytes += block->size + TRANSLATION_OVERHEAD;
    cpu->translated_unseen = true;
    processor_interrupt_blocks(cpu->processor);
}

bool unicorn_cpu_open(struct unicorn_cpu *cpu, struct processor *processor, unicorn_block_hook *hook,
                      void *data)
{
    *cpu = (struct unicorn_cpu){.processor = processor};
    uc_hook handle = 0;
    if (uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &cpu->uc) != UC_ERR_OK)
        return false;
    bool failed = uc_ctl_set_cpu_model(cpu->uc, UC_CPU_ARM_CORTEX_M7);
#if HAS_VIRTUAL_TLB
    failed = failed || uc_ctl_set_tcg_buffer_size(cpu->uc, BUFFER_BYTES) ||
             uc_ctl_tlb_mode(cpu->uc, UC_TLB_VIRTUAL) ||
             uc_hook_add(cpu->uc, &handle, UC_HOOK_TLB_FILL, (void *)fill_tlb, cpu, 1, 0);
#endif
    /* With a list of exits, here empty, there is no `until` address to translate again on every run. */
    failed = failed || uc_ctl_exits_enable(cpu->uc) ||
             uc_hook_add(cpu->uc, &handle, UC_HOOK_BLOCK, (void *)hook, data, 1, 0) ||
             uc_hook_add(cpu->uc, &handle, UC_HOOK_EDGE_GENERATED, (void *)on_translation, cpu, 1, 0);
    if (failed)
        unicorn_cpu_close(cpu);
    return !failed;
}

void unicorn_cpu_close(struct unicorn_cpu *cpu)
{
    if (cpu->uc)
        uc_close(cpu->uc);
    free(cpu->mapped.items);
    *cpu = (struct unicorn_cpu){0};
}

/* Doing this twice puts everything back. */
static void swap_patches(const struct processor *p, struct patch *patches, unsigned count)
{
    for (struct patch *patch = patches; patch < patches + count; patch++) {
        uint8_t *code = bus_page(p->bus, p->number, patch->address).bytes + patch->address % PAGE_BYTES;
        uint16_t original[2];
        memcpy(original, code, patch->size);
        memcpy(code, patch->halfwords, patch->size);
        memcpy(patch->halfwords, original, patch->size);
    }
}

bool unicorn_cpu_translate(struct unicorn_cpu *cpu, const struct rewrite *plan, const struct segment *segment)
{
    uint64_t address = segment->address;
    uc_tb block = {0};
    if (!map(cpu, segment->address) || !map(cpu, segment->address + segment->size - 1))
        return false;
    write_id(cpu, UC_ARM_REG_EPSR, XPSR_THUMB);
    swap_patches(cpu->processor, plan->patches + segment->first_patch, segment->patch_count);
    bool failed =
        uc_ctl_remove_cache(cpu->uc, address, address + 1) || uc_ctl_request_cache(cpu->uc, address, &block);
    swap_patches(cpu->processor, plan->patches + segment->first_patch, segment->patch_count);
    cpu->translated_bytes += block.size + TRANSLATION_OVERHEAD;
    return !failed && block.size == segment->size;
}

uint32_t unicorn_cpu_run(struct unicorn_cpu *cpu, uint32_t address)
{
#if HAS_VIRTUAL_TLB
    if (cpu->pages_stale || cpu->pages_key != cpu->processor->protection.key)
        uc_ctl_flush_tlb(cpu->uc);
#endif
    cpu->pages_key = cpu->processor->protection.key;
    cpu->pages_stale = cpu->access_refused = cpu->translated_unseen = false;
    unicorn_cpu_send(cpu, ALL_REGISTERS);
    cpu->invalid = uc_emu_start(cpu->uc, address | 1, 0, 0, 0) == UC_ERR_INSN_INVALID;
    unicorn_cpu_fetch(cpu, ALL_REGISTERS);
    if (cpu->access_refused)
        map(cpu, cpu->refused_page);
    return read_id(cpu, UC_ARM_REG_PC) | (read_id(cpu, UC_ARM_REG_EPSR) & XPSR_THUMB ? 1 : 0);
}

void unicorn_cpu_stop(struct unicorn_cpu *cpu)
{
    uc_emu_stop(cpu->uc);
}

void unicorn_cpu_jump(struct unicorn_cpu *cpu, uint32_t address)
{
    write_id(cpu, UC_ARM_REG_PC, address | 1);
}
