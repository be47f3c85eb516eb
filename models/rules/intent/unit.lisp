;;; What every unit that takes orders has in common. Add a manoeuvre (attack, retreat, go-to) and, for a group, a
;;; formation (wedge, circle, line, column). The leader carries out the manoeuvre and the others keep station.
;;;
;;; The orders are the goal's `task`, `target` (or `x` and `y`), `formation` and `spacing`, and may change at any time.
;;; `doing`, `aim`, `shape` and `gap` hold what the body was last told. These rules work from any starting pose, as a
;;; hypothesis needs.

(clear-all)

(define-model unit
  (sgp :esc t :er t)

  (chunk-type orders task target x y formation spacing role doing aim shape gap file flank behind share)
  (define-chunks follower attack retreat go-to wedge circle line column base target)
  (goal-focus (isa orders spacing 5))

  (p go-alone
     =goal> role nil formation nil
     ==>
     =goal> role leader)

  (p look-up-rank
     =goal> role nil - formation nil
     ?space> state free - buffer full
     ==>
     +space> kind self)

  (p lead
     =goal> role nil
     =space> kind self rank 1
     ==>
     =goal> role leader)

  (p follow
     =goal> role nil
     =space> kind self file =file flank =flank behind =behind share =share
     ==>
     =goal> role follower file =file flank =flank behind =behind share =share)

  (p notice-new-task
     =goal> task =task - doing =task - doing nil
     ==>
     =goal> doing nil)

  (p notice-new-target
     =goal> target =target - aim =target - aim nil
     ==>
     =goal> doing nil aim nil)

  (p notice-new-formation
     =goal> formation =formation - shape =formation - shape nil
     ==>
     =goal> shape nil)

  (p notice-new-spacing
     =goal> spacing =spacing - gap =spacing - shape nil
     ==>
     =goal> shape nil)

  ;; A body that has come to rest is told again, in case it is no longer where it should be.
  (p carry-on
     =goal> - doing nil
     ?body> state free
     ?space> state free - buffer full
     ?weapon> state free
     ==>
     =goal> doing nil))
