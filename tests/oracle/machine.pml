/* A machine that runs one small program in every way that the hardware may.
 *
 * Each wave is a process, and so is each operation that outlives its instruction: it completes at
 * any moment that its rules allow. There are no clocks and no proofs, only counts and bits. The
 * program is a table on standard input (table.py), so that Spin's verifier is compiled once.
 *
 * The search never stops at a fault. It prints each fact once, in whichever schedule it holds:
 *
 *   fact race ROW ROW     both touch a cell at once, and one writes it
 *   fact phase ROW N      the row arrives or pays while N phases are complete
 *   fact sees ROW N       the row joins, passes or hangs while N phases are complete
 *   fact misuse ROW 0     the row breaks its barrier, or exits too soon
 *   fact lowers ROW 0     the row lowers a flag
 *   fact leftover WORD 0  a semaphore is not 0 at the end
 *   fact deadlock ROW 0   the row blocks for ever
 */

#define ROWS 96
#define WAVES 4
#define COUNTERS 32
#define WORDS 24
#define BARRIERS 16
#define SPACES 3

/* Kinds of row, as in table.py. */
#define ACCESS 0
#define DMA 1
#define PAYING_COPY 2
#define LATE_ARRIVAL 3 /* happens as the row that it follows completes */
#define WAIT 4
#define ARRIVE 5
#define AWAIT 6
#define AWAIT_PARITY 7
#define JOIN 8
#define SIGNAL 9
#define SET 10
#define POLL 11
#define TAKE 12
#define END 13
#define FENCE 14
#define EXIT 15 /* gives up the scratchpad, which the wave's stores must have read */

/* Proxies, as in table.py. */
#define GENERIC 1
#define ASYNC 2

/* table.py explains the fields. */
typedef Row {
  int kind, wave, reads, writes, copies, counter, follows, object, amount, members, proxy;
  int path[SPACES], cells[SPACES]
}

typedef Barrier {
  byte phase, arrivals, departed;
  byte signalled, heard; /* a bit for each wave */
  short owed
}

typedef Facts { byte race[ROWS], phase[ROWS], misuse[1], lowers[1], leftover[1], deadlock[1] }

/* The program and the facts are no part of a state. Row 0, counter 0 and path 0 mean none. */
hidden Row row[ROWS];
hidden Facts said[ROWS];
hidden int rows, counter_max, workgroup_barriers, semaphores, i, space, shared;

#define IDLE 0
#define FLYING 1
#define STALE 2       /* flying, and its source has been written since its issue */
#define NEARLY_DONE 3 /* a DMA that has moved all but one byte */

byte status[ROWS];
byte outstanding[WAVES * COUNTERS], in_flight[WAVES];
byte next[WAVES]; /* the row of each wave, or 0 once it has ended */
byte held[WAVES]; /* the synchronous access that it waits for */
short unfenced[ROWS]; /* the cells that the row has written, and that no fence has followed */
short word[WORDS];
Barrier barriers[BARRIERS];

#define R row[r]
#define B barriers[R.object]
#define IS_TRANSFER (R.kind <= PAYING_COPY)
#define ME (1 << R.wave)
#define COUNT outstanding[R.wave * COUNTERS + R.counter]
#define ON_WORKGROUP_BARRIER (R.object < workgroup_barriers)
#define WHEN(condition, action) if :: (condition) -> action :: else -> skip fi
#define SAY(fact, format, a, b) \
  WHEN(!said[a].fact[b], said[a].fact[b] = 1; printf(format, a, b))
#define SAY_PHASE SAY(phase, "fact phase %d %d\n", r, B.phase)
#define SAY_SEES SAY(phase, "fact sees %d %d\n", r, B.phase)
#define SAY_MISUSE SAY(misuse, "fact misuse %d %d\n", r, 0)

inline end_phase_if_due() {
  WHEN(B.arrivals > 0 && B.arrivals + B.departed >= R.members && B.owed == 0,
       B.phase++; B.arrivals = 0; B.signalled = 0; B.heard = 255)
}

inline arrive() {
  SAY_PHASE;
  WHEN((B.signalled & ME) || B.arrivals == R.members, SAY_MISUSE);
  WHEN(ON_WORKGROUP_BARRIER, B.signalled = B.signalled | ME);
  B.owed = B.owed + R.amount;
  B.arrivals++;
  end_phase_if_due()
}

/* Bytes are paid as they land, so a phase that expects too few can end in the middle of a copy. */
inline pay() {
  SAY_PHASE;
  WHEN(B.arrivals == R.members && 0 < B.owed && B.owed < R.amount, SAY_MISUSE);
  B.owed = B.owed - R.amount;
  end_phase_if_due()
}

/* Row r begins while row i is in flight. */
inline look_for_race() {
  shared = (R.writes & row[i].reads) | (R.reads & row[i].writes);
  WHEN(!(R.copies && R.copies == row[i].copies && status[i] != STALE),
       shared = shared | (R.writes & row[i].writes));
  for (space : 0 .. SPACES - 1) {
    WHEN(R.wave == row[i].wave && R.path[space] && R.path[space] == row[i].path[space],
         shared = shared & ~R.cells[space])
  }
  WHEN(shared, SAY(race, "fact race %d %d\n", r, i));
  WHEN(row[i].copies && status[i] == FLYING && (R.writes & row[i].reads), status[i] = STALE)
}

inline launch() {
  for (i : 1 .. rows) {
    WHEN(status[i] != IDLE, look_for_race());
    WHEN(R.proxy == ASYNC && (R.reads & unfenced[i]), SAY(race, "fact race %d %d\n", r, i));
    unfenced[i] = unfenced[i] & ~R.writes
  }
  status[r] = FLYING;
  in_flight[R.wave]++;
  WHEN(R.counter, COUNT++);
  WHEN(R.kind == ACCESS && !R.counter, held[R.wave] = r)
}

inline complete() {
  status[r] = IDLE;
  in_flight[R.wave]--;
  WHEN(R.counter, COUNT--);
  WHEN(R.proxy == GENERIC, unfenced[r] = R.writes);
  WHEN(held[R.wave] == r, held[R.wave] = 0);
  if
  :: R.kind == DMA -> word[R.object]++
  :: R.kind == PAYING_COPY -> pay()
  :: else -> skip
  fi;
  i = r;
  for (r : i + 1 .. rows) {
    WHEN(R.kind == LATE_ARRIVAL && R.follows == i && status[r] != IDLE, status[r] = IDLE; arrive())
  }
  r = i
}

proctype Operation(byte r) {
end:
  do
  :: d_step { R.kind != DMA && status[r] != IDLE && status[R.follows] == IDLE -> complete() }
  :: d_step {
       R.kind == DMA && (status[r] == FLYING || status[r] == STALE) ->
       word[R.object] = word[R.object] + R.amount - 1;
       status[r] = NEARLY_DONE
     }
  :: d_step { status[r] == NEARLY_DONE -> complete() }
  od
}

#define BLOCKED ( \
  held[w] || \
  (IS_TRANSFER && R.counter && COUNT == counter_max) || \
  (R.kind == WAIT && COUNT > R.amount) || \
  (R.kind == AWAIT && !(B.heard & ME)) || \
  (R.kind == AWAIT_PARITY && B.phase % 2 == R.amount) || \
  ((R.kind == POLL || R.kind == TAKE) && word[R.object] < R.amount) || \
  (R.kind == END && in_flight[w] > 0))

inline execute() {
  if
  :: IS_TRANSFER -> launch()
  :: R.kind == LATE_ARRIVAL && status[R.follows] != IDLE -> status[r] = FLYING
  :: R.kind == ARRIVE || (R.kind == LATE_ARRIVAL && status[R.follows] == IDLE) -> arrive()
  :: R.kind == AWAIT || R.kind == JOIN -> SAY_SEES; B.heard = B.heard & ~ME
  :: R.kind == AWAIT_PARITY -> SAY_SEES
  :: R.kind == SIGNAL -> word[R.object] = word[R.object] + R.amount
  :: R.kind == SET ->
     WHEN(R.amount < word[R.object], SAY(lowers, "fact lowers %d %d\n", r, 0));
     word[R.object] = R.amount
  :: R.kind == TAKE -> word[R.object] = word[R.object] - R.amount
  :: R.kind == FENCE -> for (i : 1 .. rows) { unfenced[i] = 0 }; skip
  :: R.kind == EXIT ->
     for (i : 1 .. rows) {
       WHEN(status[i] != IDLE && row[i].proxy == ASYNC && row[i].wave == R.wave, SAY_MISUSE)
     }
     skip
  :: R.kind == END -> WHEN(B.signalled & ME, SAY_MISUSE); B.departed++; end_phase_if_due()
  :: else -> skip
  fi
}

proctype Wave(byte w, r) {
end:
  do
  :: d_step { r && !BLOCKED -> execute(); r = (R.kind == END -> 0 : r + 1); next[w] = r }
  od
}

/* Nothing can move any more. */
inline judge_the_end() {
  shared = 0;
  for (i : 0 .. WAVES - 1) {
    r = next[i];
    WHEN(r, shared = 1; SAY(deadlock, "fact deadlock %d %d\n", r, 0));
    WHEN(R.kind == AWAIT || R.kind == AWAIT_PARITY, SAY_SEES)
  }
  for (i : 0 .. WORDS - 1) {
    WHEN(semaphores && !shared && word[i], SAY(leftover, "fact leftover %d %d\n", i, 0))
  }
  skip
}

init {
  byte r;
  atomic {
    c_code {
      int *field = (int *) &row[1];
      if (scanf("%d %d %d %d", &rows, &counter_max, &workgroup_barriers, &semaphores) != 4 ||
          rows >= (int) (sizeof row / sizeof *row)) Uerror("the table does not fit");
      while (scanf("%d", field) == 1) field++;
    };
    for (r : 1 .. rows) {
      WHEN(IS_TRANSFER, run Operation(r));
      WHEN(!next[R.wave], next[R.wave] = r; run Wave(R.wave, r))
    }
  }
  timeout;
  d_step { judge_the_end() }
}
