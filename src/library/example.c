/* cc example.c $(pkg-config --cflags --libs cnocrd) && ./a.out PICTURE TEXT-TO-FIND */
#include <cnocrd.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const char *options[] = {"find", argc > 2 ? argv[2] : "", NULL};
    cnocrd_error *error = NULL;
    cnocrd_reader *reader = cnocrd_reader_new(NULL, &error);
    cnocrd_reply *reply = reader ? cnocrd_read_file(reader, argv[1], options, &error) : NULL;
    int failed = !reply, box[4];
    fprintf(failed ? stderr : stdout, "%s\n",
            failed ? cnocrd_error_message(error) : cnocrd_reply_text(reply));
    for (size_t i = 0; reply && cnocrd_reply_found(reply, i, NULL, box); i++)
        printf("found at %d,%d\n", (box[0] + box[2]) / 2, (box[1] + box[3]) / 2);
    cnocrd_reply_free(reply);
    cnocrd_error_free(error);
    cnocrd_reader_free(reader);
    return failed;
}
