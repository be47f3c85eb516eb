;;; A noisy model that learns: it chooses between two patches, and tries to recall what grows there.

(clear-all)

(define-model forager
  (sgp :esc t :er t :egs 0.5 :ul t :ans 0.4 :bll 0.5 :rt -0.5 :lf 0.1 :seed (7 0) :trace-detail low)
  (chunk-type find patch food)
  (chunk-type forage step eaten)
  (define-chunks choose recall north south berry root)
  (add-dm (north-berry patch north food berry) (north-root patch north food root) (south-root patch south food root))
  (goal-focus (step choose eaten 0))

  (p go-north =goal> step choose ==> =goal> step recall +retrieval> patch north)
  (p go-south =goal> step choose ==> =goal> step recall +retrieval> patch south)
  (p eat
     =goal> step recall eaten =n
     =retrieval> food =food
     ==>
     !bind! =more (1+ =n)
     =goal> step choose eaten =more)
  (p give-up =goal> step recall ?retrieval> buffer failure ==> =goal> step choose)
  (spp go-north :u 0.5)
  (spp eat :reward 1))

(defun experiment (trials)
  (loop repeat trials
        do (reset) (run 0.3)
        collect (buffer-slot-value 'goal 'eaten)))
