# shellcheck shell=dash
# How the kept traces were recorded. For a new one, of a later format or kernel model:
#   vmtests/run --kernel 7.3 --cpus 4 --shift 1 --script tests/traces/record.sh --out DIR
make_group shop 60000
make_group shop/checkout
make_group batch 25000
make_group cache 100000
start_tracer live --json --save kept.trace --switches
work batch --names compress --cpus 3 --duration 3s >/dev/null &
batch=$!
work cache --names evict --cpus 2 --pattern sleepy --work 2ms --every 40ms --duration 3s >/dev/null &
cache=$!
work shop/checkout --names worker --cpus 0,1,2 --threads 6 --pattern even --clump 6 --work 14ms \
    --every 500ms --duration 3s >/dev/null
wait $batch $cache
stop_tracers live
tail -n 1 live.out >kept.json
