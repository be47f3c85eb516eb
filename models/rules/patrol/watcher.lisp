;;; Stands and watches. Once a guard has shown a habit, the goal holds who it is and how long its lap takes.

(clear-all)

(define-model watcher
  (sgp :esc t)

  (chunk-type vigil (watching t) guard period)
  (goal-focus (isa vigil))

  (p look-for-habit
     =goal> watching t period nil
     ?patrol> due t - buffer full
     ==>
     +patrol> kind habit verdict periodic)

  (p note-habit
     =goal> watching t period nil
     =patrol> name =guard period =period
     ==>
     =goal> guard =guard period =period))
