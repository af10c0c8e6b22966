#include "writer.h"

#include "proto/wire/message.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Columns are sent and read as they lie in memory, which takes a little-endian processor"
#endif

static int append(void *user, const char *data, size_t size)
{
    carom_writer *writer = user;
    if (!bytes_append(&writer->bytes, data, size)) writer->failed = true;
    return 0;
}

msgpack_packer writer_packer(carom_writer *writer)
{
    return (msgpack_packer){.data = writer, .callback = append};
}

static bool fits(carom_writer *writer, size_t count)
{
    if (count > UINT32_MAX) writer->failed = true;
    return !writer->failed;
}

void carom_write_array(carom_writer *writer, size_t count)
{
    msgpack_packer packer = writer_packer(writer);
    if (fits(writer, count)) msgpack_pack_array(&packer, count);
}

void carom_write_map(carom_writer *writer, size_t count)
{
    msgpack_packer packer = writer_packer(writer);
    if (fits(writer, count)) msgpack_pack_map(&packer, count);
}

void carom_write_nil(carom_writer *writer)
{
    msgpack_packer packer = writer_packer(writer);
    msgpack_pack_nil(&packer);
}

void carom_write_bool(carom_writer *writer, bool value)
{
    msgpack_packer packer = writer_packer(writer);
    (value ? msgpack_pack_true : msgpack_pack_false)(&packer);
}

void carom_write_int(carom_writer *writer, int64_t value)
{
    msgpack_packer packer = writer_packer(writer);
    msgpack_pack_int64(&packer, value);
}

void carom_write_float(carom_writer *writer, float value)
{
    msgpack_packer packer = writer_packer(writer);
    msgpack_pack_float(&packer, value);
}

void carom_write_double(carom_writer *writer, double value)
{
    msgpack_packer packer = writer_packer(writer);
    msgpack_pack_double(&packer, value);
}

void carom_write_string(carom_writer *writer, const char *text)
{
    carom_write_text(writer, text, strlen(text));
}

void carom_write_text(carom_writer *writer, const char *text, size_t size)
{
    msgpack_packer packer = writer_packer(writer);
    if (fits(writer, size)) msgpack_pack_str_with_body(&packer, text, size);
}

void carom_write_bytes(carom_writer *writer, const void *data, size_t size)
{
    msgpack_packer packer = writer_packer(writer);
    if (fits(writer, size)) msgpack_pack_bin_with_body(&packer, data, size);
}

void carom_write_floats(carom_writer *writer, const float *values, size_t count)
{
    carom_write_array(writer, count);
    for (size_t i = 0; i < count; i++) carom_write_float(writer, values[i]);
}

void carom_write_encoded(carom_writer *writer, const void *data, size_t size)
{
    append(writer, data, size);
}

static int overwrite(void *place, const char *data, size_t size)
{
    memcpy(place, data, size);
    return 0;
}

void writer_recount_array(char *head, size_t count)
{
    msgpack_pack_array(&(msgpack_packer){head, overwrite}, count);
}

/* The head of a map of 255 ends in the count's low byte, and takes any lower count as well. */
size_t writer_open_map(carom_writer *writer)
{
    carom_write_map(writer, UINT8_MAX);
    if (writer->failed) return 0;
    const size_t count_at = writer->bytes.size - 1;
    writer->bytes.data[count_at] = 0;
    return count_at;
}

void writer_count_key(carom_writer *writer, size_t count_at)
{
    if (!writer->failed) writer->bytes.data[count_at]++;
}

void writer_start_request(carom_writer *writer, uint32_t id, const char *method)
{
    carom_write_array(writer, 4);
    carom_write_int(writer, PROTO_REQUEST);
    carom_write_int(writer, id);
    carom_write_string(writer, method);
}
