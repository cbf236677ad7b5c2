#!/usr/bin/env bash
# FROZEN: a user's script, written against release 0.1.0. Never edit it to make a change pass: mend the change.
# The flags, exit statuses, columns and tables of fngfx, and the flags of fngfx-demo and fngfx-bench.
#
#   commands.sh PROGRAMS FILES    FILES is the folder that fngfx-released wrote
set -uo pipefail
PATH=$(realpath "$1"):$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$2"/* "$work" && cd "$work" || exit 1
export XDG_CACHE_HOME=$work/cache LC_ALL=C
failed=0

fail() {
    printf 'line %s: %s\n' "${BASH_LINENO[-2]}" "$1" >&2
    failed=1
}

# exits STATUS COMMAND...: runs the command, and leaves its output in the files out and err.
exits() {
    "${@:2}" >out 2>err
    local status=$?
    ((status == $1)) || fail "'${*:2}' gave $status, not $1: $(cat err)"
}

# prints PATTERN...: the output was one line for each pattern.
prints() {
    local IFS=$'\n'
    [[ $(cat out) =~ ^$*$ ]] || fail "expected"$'\n'"$*"$'\n'"and got"$'\n'"$(cat out)"
}

has() {
    grep -qE -- "$1" "${2:-out}" || fail "no '$1' in ${2:-the output}"
}

exits 0 fngfx --version
prints 'fngfx [0-9.]+'
exits 0 fngfx --help
exits 2 fngfx
exits 2 fngfx hist picture.pgm --no-such-flag
exits 1 fngfx hist absent.png
has '^error: .*absent.png' err

exits 0 fngfx info --device 0
[[ $(head -1 out) == key,value ]] || fail "info's header"
for key in renderer vendor version fngfx_version max_texture_side max_storage_block_bytes max_storage_blocks \
    max_shared_bytes max_group_invocations max_groups_x subgroups subgroup_size persistent_mapping program_cache \
    reset_reports device_0; do has "^$key,"; done
exits 0 fngfx cameras
has '^device,name,mode$'
exits 0 fngfx models
has '^name,description,licence,bytes,sha256,url,path$'
for name in yunet ultraface fastestdet yolox-nano; do has "^$name,.*/cache/fngfx/models/$name.onnx$"; done
FNGFX_MODEL_MIRROR=file://$work/absent exits 1 fngfx models --fetch yunet

exits 0 fngfx hist picture.pgm
[[ $(wc -l <out) == 257 ]] || fail "hist has 256 bins by default"
exits 0 fngfx hist video.y4m --frame 1 --roi 0,0,40,40 --bins 2 --device 0
prints bin,r,g,b,luma 0,1552,1552,1552,1552 1,48,48,48,48

exits 0 fngfx match picture.pgm template.pgm
prints x,y,w,h,score '32,32,32,32,(1\.0000|0\.9999)[0-9]{2}'
exits 0 fngfx match video.y4m template.pgm --frame 2 --top 2 --colour --difference --device 0
prints x,y,w,h,score '36,32,32,32,0\.000000' '[0-9]+,[0-9]+,32,32,[0-9.]+'

exits 0 fngfx detect picture.pgm --model detector.onnx
prints x,y,w,h,score,class 32.00,32.00,32.00,32.00,0.7500,1 96.00,64.00,32.00,32.00,0.5000,0
exits 0 fngfx detect video.y4m --frame 1 --model detector.onnx --threshold 0.6 --size 32x32 --device 0
prints x,y,w,h,score,class 32.00,32.00,32.00,32.00,0.7500,1
exits 2 fngfx detect picture.pgm
exits 1 fngfx detect picture.pgm --model model.onnx

exits 0 fngfx run model.onnx --input input.pb --out results --device 0
[[ -s results/output_0.pb ]] || fail "run wrote no output_0.pb"
cmp -s results/output_1.pb expected.pb || fail "run's output_1.pb is not the expected tensor"

# The tracks table. Where a tracker has moved a box, it may be a pixel off.
header=frame,time_ms,id,x,y,w,h,score,state,class
d='\.[0-9]{2}' score='[01]\.[0-9]{4}'
rest="3[12]$d,3[12]$d,3[12]$d,$score"
exits 0 fngfx track video.y4m --box 32,32,32,32 --frames 2
prints $header 0,0.000,1,32.00,32.00,32.00,32.00,1.0000,tracked,-1 "1,40\.000,1,3[34]$d,$rest,tracked,-1"
exits 0 fngfx track video.y4m --box 32,32,32,32 --box 40,40,16,16 --method ncc --max-tracks 2 --frames 1 --format mot \
    --out tracked.mp4 --screenshot last.png --device 0
prints 1,1,33.00,33.00,32.00,32.00,1.0000,-1,-1,-1 1,2,41.00,41.00,16.00,16.00,1.0000,-1,-1,-1
has ftyp tracked.mp4
has PNG last.png
exits 0 fngfx track --scene --method dcf --frames 1 --format csv
has "^0,0\.000,1,[0-9]+$d,.*,tracked,-1$"
exits 0 fngfx track video.y4m --model detector.onnx --threshold 0.6 --size 32x32 --every 3 --delay 1 --frames 2 --method ncc
prints $header "1,40\.000,1,3[34]$d,$rest,tracked,1"
exits 2 fngfx track video.y4m --box 1,2,3
exits 2 fngfx track video.y4m --box 32,32,32,32 --every 2
exits 1 fngfx track video.y4m --box 32,32,32,32 --out video.y4m

# The detections table, however it was saved.
follow=(fngfx track video.y4m --method ncc --every 2 --max-missed 1 --detections)
printf 'frame,x,y,w,h,score,class\n0,32.5,32,32,32,0.9,0\n' >plain.csv
exits 0 "${follow[@]}" plain.csv --detections-format csv
prints $header "0,0\.000,1,32\.50,32\.00,32\.00,32\.00,$score,tracked,0" "1,40\.000,1,3[34]$d,$rest,tracked,0"
mv out tracks.csv
printf '\xef\xbb\xbfA title\r\nClass;Score;note;H;W;Y;X;Frame\r\n\r\n0;0,9;a;32;32;32;32,5;0\r\n' >sheet.csv
exits 0 "${follow[@]}" sheet.csv
cmp -s out tracks.csv || fail "a spreadsheet's table gives other tracks"
printf '1,-1,33.5,33,32,32,0.9,-1,-1,-1\n' >det.txt
exits 0 "${follow[@]}" det.txt --detections-format mot
cmp -s out tracks.csv || fail "MOTChallenge's table gives other tracks"
printf 'frame,x,y,w,h,score,class\n0,32,32,wide,32,0.9,0\n' >bad.csv
exits 1 "${follow[@]}" bad.csv

# The window.
exits 0 fngfx-demo --version
exits 0 fngfx-demo --help
for flag in --camera --mode --paused; do has "$flag\b"; done
exits 2 fngfx-demo --no-such-flag
exits 0 xvfb-run -a -s '-screen 0 960x540x24' fngfx-demo video.y4m --box 32,32,32,32 --method ncc --model detector.onnx \
    --every 2 --size 960x540 --frames 2 --screenshot window.png --status
has '^source,frame,state,view,selected,tracks,message$'
has PNG window.png

# The benchmark. With a device that does not exist it accepts them and times nothing.
exits 1 fngfx-bench --device 999 correlation correlation_growth correlation_kinds device frame histogram \
    histogram_kinds layers layers_more model_start model_steps models tracker
has '^error: ' err
# With no models to time, it prints its header alone.
FNGFX_TEST_DATA=absent fngfx-bench model_steps 2>err | head -1 >out
prints row,who,us,cpu_us,tflops,gb_per_s,note

exit $failed
