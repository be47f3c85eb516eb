;;; A first model: it counts from one number to another by recalling which number comes next.
;;; Memory is noisy, so each recall takes its own time. Try `--seed 2`, or `--set :lf=0.5`.
(clear-all)

(define-model counting
  (sgp :esc t :lf 0.1 :ans 0.3 :rt -2 :seed (1 0) :trace-detail low)

  (chunk-type successor number next)
  (chunk-type count at until waiting)
  (add-dm (after-1 isa successor number 1 next 2) (after-2 isa successor number 2 next 3)
          (after-3 isa successor number 3 next 4) (after-4 isa successor number 4 next 5))

  (p recall-next
     "Ask memory what follows the present number."
     =goal> isa count at =number - until =number waiting nil
   ==>
     =goal> waiting t
     +retrieval> isa successor number =number)

  (p say-next
     =goal> isa count waiting t
     =retrieval> isa successor next =next
   ==>
     =goal> at =next waiting nil
     !output! (=next))

  (p try-again
     "Nothing came to mind."
     =goal> isa count waiting t
     ?retrieval> buffer failure
   ==>
     =goal> waiting nil)

  (p finish
     =goal> isa count at =number until =number
   ==>
     -goal>)

  (goal-focus (isa count at 2 until 5)))

(run 10)
