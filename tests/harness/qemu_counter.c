/* A QEMU plugin that counts how often each instruction runs, and at exit writes "ADDRESS COUNT" lines to the
 * file given as output=PATH. An address that was translated several times has several lines. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Distributions do not package the plugin header. This is the part of version 1 (up to QEMU 8.2) in use. */
struct qemu_plugin_tb;
struct qemu_plugin_insn;
enum { QEMU_PLUGIN_INLINE_ADD_U64 };
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *insn);
void qemu_plugin_register_vcpu_insn_exec_inline(struct qemu_plugin_insn *insn, int operation, void *target,
                                                uint64_t operand);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_atexit_cb(uint64_t id, void (*call)(uint64_t, void *), void *data);
int qemu_plugin_install(uint64_t id, const void *info, int count, char **arguments);

const int qemu_plugin_version = 1;

struct block {
    struct block *older;
    size_t count;
    struct {
        uint64_t address, runs;
    } insns[];
};

/* QEMU gives the translation callback no argument of ours. */
static struct block *newest;

static void count_block(uint64_t id, struct qemu_plugin_tb *translated)
{
    (void)id;
    size_t count = qemu_plugin_tb_n_insns(translated);
    struct block *block = calloc(1, sizeof *block + count * sizeof block->insns[0]);
    if (!block)
        abort();
    block->count = count;
    block->older = newest;
    newest = block;
    while (count--) {
        struct qemu_plugin_insn *insn = qemu_plugin_tb_get_insn(translated, count);
        block->insns[count].address = qemu_plugin_insn_vaddr(insn);
        qemu_plugin_register_vcpu_insn_exec_inline(insn, QEMU_PLUGIN_INLINE_ADD_U64,
                                                   &block->insns[count].runs, 1);
    }
}

static void write_counts(uint64_t id, void *path)
{
    (void)id;
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    for (const struct block *block = newest; block; block = block->older)
        for (size_t i = 0; i < block->count; i++)
            if (block->insns[i].runs)
                (void)fprintf(file, "%" PRIx64 " %" PRIu64 "\n", block->insns[i].address,
                              block->insns[i].runs);
    if (fclose(file) != 0)
        abort();
}

int qemu_plugin_install(uint64_t id, const void *info, int count, char **arguments)
{
    (void)info;
    const char key[] = "output=";
    if (count != 1 || strncmp(arguments[0], key, strlen(key)) != 0)
        return 1;
    qemu_plugin_register_vcpu_tb_trans_cb(id, count_block);
    qemu_plugin_register_atexit_cb(id, write_counts, strdup(arguments[0] + strlen(key)));
    return 0;
}
