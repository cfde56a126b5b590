#include "tui/review/blocks.h"

#include "engine/base/line.h"
#include "engine/receipt/answer_wording.h"
#include "tui/widgets/box.h"

enum { WIDTH = 110, MOST_ROWS = 44, USE_WIDTH = 32, NUMBER_WIDTH = 5 };

const AnswerBlock *block_list_selected(const BlockList *blocks)
{
    size_t at = (size_t)blocks->list.selected;
    return at < blocks->answer->blocks.len ? &blocks->answer->blocks.items[at] : NULL;
}

static Role role_of(const AnswerBlock *block)
{
    return block->use == USE_PROGRAM || block->use == USE_EDIT ? ROLE_STRONG
           : block->use == USE_UNCHECKED                       ? ROLE_HELD
           : block_lies_beside(block)                          ? ROLE_TEXT
                                                               : ROLE_MUTED;
}

static void draw_row(const void *context, int index, Pen *pen, Role role)
{
    const BlockList *blocks = context;
    if ((size_t)index == blocks->answer->blocks.len) {
        pen_text(pen, role, "   The text around them");
        return;
    }
    const AnswerBlock *block = &blocks->answer->blocks.items[index];
    pen_printf(pen, role, "%-2d ", block->number);
    const char *what = answer_wording_what(frame_arena(), block);
    /* Its heading tells one way from another. */
    if (blocks->says_use && !block->name && *block->lead == '#')
        what = frame_printf("%s, %s", block->lead + strspn(block->lead, "# "), what);
    list_cell(pen, role, pen_room(pen) - USE_WIDTH - 1, what);
    pen_shortened(pen, list_role(role, blocks->says_use ? role_of(block) : ROLE_MUTED),
                  blocks->says_use ? answer_wording_use(block) : block->lead);
}

static void write_text(BlockList *blocks)
{
    const AnswerBlock *block = block_list_selected(blocks);
    Pager *text = &blocks->text;
    pager_free(text);
    blocks->written = blocks->list.selected + 1;
    if (!block) {
        pager_lines(text, 0, ROLE_TEXT, blocks->answer->prose);
        return;
    }
    if (*block->lead)
        pager_begin(text, 0, ROLE_MUTED, "%s", block->lead);
    Bytes rest = bytes_of(block->text), line;
    for (int number = 1; line_next(&rest, &line); number++) {
        pager_begin(text, NUMBER_WIDTH, ROLE_MUTED, "%*d ", NUMBER_WIDTH - 1, number);
        pager_printf(text, ROLE_TEXT, "%.*s", (int)line.size, line.data);
    }
}

void block_list_draw(BlockList *blocks, Rect area)
{
    Rect box = rect_inset(area, -3, 0);
    blocks->list.count =
        (int)blocks->answer->blocks.len + (blocks->says_use && blocks->answer->prose);
    list_draw(&blocks->list, rect_cut_top(&area, int_min(blocks->list.count, area.height * 2 / 5)),
              true, draw_row, blocks);
    draw_fill(rect_cut_top(&area, 1), ROLE_MUTED, glyph_frame(FRAME_ROUND)->horizontal);
    if (blocks->written != blocks->list.selected + 1)
        write_text(blocks);
    pager_draw(&blocks->text, rect_inset(area, -1, 0), false);
    box_scrollbar((Rect){box.x, area.y - 1, box.width, area.height + 2}, blocks->text.top,
                  (int)blocks->text.rows.len);
}

void block_list_key(BlockList *blocks, Key key)
{
    if (key >= '1' && key <= '9' && (size_t)(key - '1') < blocks->answer->blocks.len)
        blocks->list.selected = (int)(key - '1');
    else if (key == K_PAGE_UP || key == K_PAGE_DOWN || key == ' ')
        pager_move(&blocks->text, actions_for_widget(key == ' ' ? K_PAGE_DOWN : key));
    else
        list_move(&blocks->list, actions_for_widget(key));
}

void block_list_free(BlockList *blocks)
{
    pager_free(&blocks->text);
}

/* It has its own copy of the receipt, since the view's may go while it is open. */
typedef struct {
    Dialog dialog;
    Record record;
    ChatAnswer listed; /* where there is none */
    BlockList blocks;
    BlocksPicked *picked;
} BlocksDialog;

static DialogOutcome on_key(Dialog *dialog, Console *console, Key key)
{
    BlocksDialog *open = (BlocksDialog *)dialog;
    AUTO_ARENA Arena arena = {0};
    const AnswerBlock *block = block_list_selected(&open->blocks);
    if (open->picked && key == 'w') {
        /* A pick among ways holds. One among files would leave the others out. */
        const char *way = NULL;
        VEC_EACH (each, &open->blocks.answer->blocks)
            way = each->use == USE_OTHER_WAY ? open->blocks.answer->pick : way;
        open->picked(console, dialog->context, way, ".");
        return DIALOG_CLOSES;
    }
    if (open->picked && block && key == K_ENTER) {
        open->picked(console, dialog->context, arena_printf(&arena, "%d", block->number), NULL);
        return DIALOG_CLOSES;
    }
    block_list_key(&open->blocks, key);
    return key == 'q' ? DIALOG_CLOSES : DIALOG_STAYS;
}

static void draw(Dialog *dialog, Rect area)
{
    block_list_draw(&((BlocksDialog *)dialog)->blocks, area);
}

static void free_blocks(Dialog *dialog)
{
    block_list_free(&((BlocksDialog *)dialog)->blocks);
    record_free(&((BlocksDialog *)dialog)->record);
}

void block_list_open(Console *console, Review *review, Bytes text, BlocksPicked *picked)
{
    static const DialogKind kind = {WIDTH, .key = on_key, .draw_controls = draw, free_blocks};
    AUTO_ERROR Error error = {0};
    BlocksDialog *open =
        console_open_dialog(console, sizeof *open, &kind, "The answer's blocks", review);
    Receipt *receipt = &open->record.receipt;
    Db *db = console_db(console, &error);
    if (!review->loaded) {
        open->listed = answer_list(&open->dialog.arena, arena_bytes(&open->dialog.arena, text));
        open->blocks = (BlockList){&open->listed};
    } else if (db && record_load(db, review->record.receipt.id, &open->record, &error) &&
               receipt->answer) {
        receipt->answer->prose = receipt->prose;
        open->blocks = (BlockList){receipt->answer, true};
    } else {
        if (receipt->id)
            error_set(&error, "its answer was erased");
        console_show_error(console, &error);
        console_close_dialog(console);
        return;
    }
    open->picked = picked;
    open->dialog.control_rows = MOST_ROWS;
    /* It opens on the next thing to choose. */
    bool has_names = false;
    for (size_t at = open->blocks.answer->blocks.len; at--;) {
        const AnswerBlock *block = &open->blocks.answer->blocks.items[at];
        has_names |= block->name != NULL;
        if (block->is_choice && block->use != USE_TEST && picked)
            open->blocks.list.selected = (int)at;
    }
    open->dialog.hints = arena_printf(&open->dialog.arena, "%s%sSpace: Scroll, Esc: Close",
                                      picked ? "Enter: Take this one, " : "",
                                      picked && has_names ? "w: Save its files, " : "");
}
