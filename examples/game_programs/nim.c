/* Nim, as a program: take one to three stones in turn, and whoever takes the last one wins.
 *
 *     cc -o nim nim.c
 *     arena check-game exec:./nim
 *
 * Arena writes JSON with no spaces, and passes on only listed actions, so this needs no JSON library.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int stones, side;

static void print_picture(void) {
    printf("\"picture\":{\"width\":20,\"height\":1,\"shapes\":[");
    for (int stone = 0; stone < stones; stone++) {
        printf("%s{\"shape\":\"circle\",\"x\":%d.5,\"y\":0.5,\"radius\":0.4,", stone ? "," : "", stone);
        /* A tap takes this stone and those to its right. */
        if (stones - stone <= 3)
            printf("\"color\":%d,\"action\":\"%d\"}", side, stones - stone);
        else
            printf("\"color\":\"muted\"}");
    }
    printf("]},");
}

static void print_turn(void) {
    printf("\"turns\":{\"%d\":{\"observation\":{\"stones\":%d},\"actions\":[", side, stones);
    for (int take = 1; take <= 3 && take <= stones; take++)
        printf("%s\"%d\"", take > 1 ? "," : "", take);
    printf("]}}");
}

int main(void) {
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) {
        const char *seed = strstr(line, "\"seed\":");
        printf("{");
        if (seed) {
            stones = 12 + (int)(strtoull(seed + strlen("\"seed\":"), NULL, 10) % 9);
            printf("\"title\":\"Nim\",\"public\":true,\"sides\":[\"first\",\"second\"],");
        } else {
            /* {"type":"act","actions":{"0":"3"}} */
            stones -= atoi(strrchr(line, ':') + 2);
            side = 1 - side;
        }
        printf("\"text\":\"%d stones\",", stones);
        print_picture();
        if (stones > 0)
            print_turn();
        else
            printf("\"points\":[%d,%d],\"reason\":\"last_stone\"", side, 1 - side);
        printf("}\n");
        fflush(stdout);
    }
    return 0;
}
