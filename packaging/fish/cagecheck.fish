# Completion for fish. `cagecheck complete` answers from the program's own command table.

function __cagecheck_complete
    set -l words (commandline --tokenize --cut-at-cursor --current-process |
        string replace --regex '^~/' $HOME/)
    set -l token (commandline --cut-at-cursor --current-token)
    set -l option ''
    if set -l parts (string match --regex -- '^(--[^=]+)=(.*)' "$token")
        set --append words $parts[2]
        set option $parts[2]=
        set token $parts[3]
    end
    set -l start (string unescape -- "$token")
    set -l answer ($words[1] complete -- $words[2..] "$start" 2>/dev/null)

    switch "$answer[1]"
        case files
            # A command that fish does not know gets its ordinary completion of files.
            string join \n -- $option(complete --do-complete "__cagecheck_files $token")
        case folders
            string join \n -- $option(__fish_complete_directories "$token" '')
        case 'command *'
            set -l inner (string escape -- $words) "$token"
            set -l first -(string split --fields 2 ' ' $answer[1])
            complete --do-complete (string join ' ' -- $inner[$first..-1])
        case words
            string join \n -- $option$answer[2..]
    end
end

complete --command cagecheck --no-files --keep-order --arguments '(__cagecheck_complete)'
